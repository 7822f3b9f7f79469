package xproxy

import (
	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/internal/desktop"
)

// The windows of other programs a client may read, and arrange or end through the gate.

// watchable are the events of another program's window that hold no input and redirect nothing.
const watchable = xproto.EventMaskStructureNotify | xproto.EventMaskSubstructureNotify | xproto.EventMaskPropertyChange |
	xproto.EventMaskFocusChange | xproto.EventMaskExposure | xproto.EventMaskVisibilityChange | xproto.EventMaskColorMapChange

func (c *client) changeWindowAttributes(r request) error {
	if c.owns(r.uint32(4)) {
		return c.changeOwnAttributes(r)
	}
	if r.uint32(8) != xproto.CwEventMask || len(r.bytes) != 16 {
		return c.passIfOwn(r, 4)
	}
	r.order.PutUint32(r.bytes[12:], r.uint32(12)&watchable)
	return c.pass(r)
}

func (c *client) configureWindow(r request) error {
	const geometry = xproto.ConfigWindowX | xproto.ConfigWindowY | xproto.ConfigWindowWidth | xproto.ConfigWindowHeight
	switch window := r.uint32(4); {
	// Once it is shown, its own window could be put over what a person is working in.
	case c.owns(window) && (!c.windows[window].topLevel || !c.relay.server.manages(window)):
		return c.pass(r)
	case r.uint16(8)&geometry != 0:
		return c.arrange(r, "move-window", window)
	default:
		return c.arrange(r, "arrange-window", window)
	}
}

// setInputFocus lets a program move the focus that it has among its own windows.
// Toolkits do so when they are activated, and could not repaint while they waited for the gate.
func (c *client) setInputFocus(r request) error {
	if window := r.uint32(4); !c.owns(window) || !c.owns(c.relay.server.focus()) {
		return c.arrange(r, "focus-window", window)
	}
	return c.pass(r)
}

func (c *client) arrange(r request, verb string, window uint32) error {
	if !c.owns(window) && !c.relay.server.manages(window) {
		return c.forbid(r, "moving or focusing what is not an application's window")
	}
	return c.passIfAllowed(r, verb, desktop.Address{Window: window}.String())
}

// passIfAllowed asks the gate about a request that only the client itself can make.
func (c *client) passIfAllowed(r request, verb, element string) error {
	err := c.relay.hands.command(c, action.Action{Op: action.Command, Verb: verb, Element: element, Relayed: true})
	if err != nil {
		return c.conclude(r, err)
	}
	return c.pass(r)
}

func (c *client) endWindow(r request, verb string, window uint32) error {
	if c.owns(window) && r.major() == destroyWindow {
		return c.pass(r)
	}
	return c.conclude(r, c.relay.hands.command(c, action.Action{Op: action.Command, Verb: verb, Element: desktop.Address{Window: window}.String()}))
}
