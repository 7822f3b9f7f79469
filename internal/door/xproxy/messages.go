package xproxy

import (
	"maps"
	"slices"

	"github.com/jezek/xgb/xproto"

	"guard/internal/desktop"
)

// arrangements are the client messages that pass to the window manager, and what the gate calls them.
func arrangements() map[string]string {
	return map[string]string{
		"_NET_ACTIVE_WINDOW": "focus-window", "_NET_MOVERESIZE_WINDOW": "move-window", "WM_CHANGE_STATE": "minimize",
		"_NET_WM_STATE": "arrange-window", "_NET_RESTACK_WINDOW": "arrange-window", "_NET_WM_DESKTOP": "arrange-window",
		"_NET_CURRENT_DESKTOP": "switch-desktop", "_NET_SHOWING_DESKTOP": "switch-desktop",
	}
}

func knownAtoms() []string {
	return slices.Concat(slices.Collect(maps.Keys(arrangements())), clipboards, editingTargets, descriptions,
		[]string{"INCR", "_NET_WM_PID", "WM_STATE", "WM_PROTOCOLS", "WM_DELETE_WINDOW", "_NET_CLOSE_WINDOW", "_NET_WM_PING", "_NET_REQUEST_FRAME_EXTENTS"})
}

// sendEvent sorts forged events. One sent to a client's own window is harmless
// only if it goes to nobody else: the window manager listens there too.
func (c *client) sendEvent(r request) error {
	const eventOffset = 12
	if len(r.bytes) != eventOffset+packetSize {
		return c.fail(r)
	}
	destination, event := r.uint32(4), request{c.order, r.from(eventOffset)}
	kind := event.major() & 0x7f
	if kind >= xproto.KeyPress && kind <= xproto.MotionNotify {
		return c.forgedInput(r, destination, event)
	}
	c.relay.hands.finish(c)
	toCreator := r.minor() == 0 && r.uint32(8) == 0
	switch {
	case toCreator && c.owns(destination):
		return c.pass(r)
	case toCreator && kind == xproto.SelectionNotify && c.isClipboard(event.uint32(12)) && c.pastes.admitsAnswer(paste{destination, event.uint32(20)}):
		return c.pass(r)
	case kind == xproto.UnmapNotify && destination == c.relay.server.root && c.owns(event.uint32(8)):
		return c.pass(r) // how a window is withdrawn
	case kind == xproto.ClientMessage:
		return c.clientMessage(r, destination, event)
	default:
		return c.forbid(r, "forging this event")
	}
}

func (c *client) clientMessage(r request, destination uint32, event request) error {
	atoms := c.relay.server.atoms
	window, kind, protocol := event.uint32(4), atoms[event.uint32(8)], atoms[event.uint32(12)]
	toManager := destination == c.relay.server.root
	switch verb := arrangements()[kind]; {
	case kind == "_NET_CLOSE_WINDOW", kind == "WM_PROTOCOLS" && protocol == "WM_DELETE_WINDOW":
		return c.endWindow(r, desktop.CloseWindow, window)
	case toManager && kind == "WM_PROTOCOLS" && protocol == "_NET_WM_PING" && c.owns(event.uint32(20)),
		toManager && kind == "_NET_REQUEST_FRAME_EXTENTS" && c.owns(window):
		return c.pass(r)
	case toManager && verb == "switch-desktop":
		return c.passIfAllowed(r, verb, "")
	case toManager && verb != "":
		return c.arrange(r, verb, window)
	default:
		return c.forbid(r, "this message to another program")
	}
}
