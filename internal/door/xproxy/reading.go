package xproxy

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/internal/desktop"
)

// This file holds the requests by which a client could read the screen or a clipboard.

// descriptions are the forms of a selection that hold none of its content.
var descriptions = []string{"TARGETS", "TIMESTAMP"}

// reading is one read of a clipboard, in which a client asks for one form after another.
type reading struct {
	clipboard action.Clipboard
	forms     []string
	last      time.Time
	refusal   error
}

func (g reading) continuedBy(clipboard action.Clipboard, form string) bool {
	return g.clipboard == clipboard && time.Since(g.last) < time.Second && !slices.Contains(g.forms, form)
}

// conversion is a ConvertSelection request.
type conversion struct{ window, selection, form, property, time uint32 }

// convertSelection answers in the owner's place. If the request were passed on, it would get whatever had been copied by then.
func (c *client) convertSelection(r request) error {
	asked := conversion{r.uint32(4), r.uint32(8), r.uint32(12), cmp.Or(r.uint32(16), r.uint32(12)), r.uint32(20)}
	server := c.relay.server
	if !c.isClipboard(asked.selection) || slices.Contains(editingTargets, server.atoms[asked.form]) || c.speaksToManager(asked.property) {
		return c.forbid(r, "using a selection other than to read the clipboard")
	}
	form, err := xproto.GetAtomName(server.conn, xproto.Atom(asked.form)).Reply()
	if err != nil || !c.owns(asked.window) {
		return c.forbid(r, "pasting into another program's window, or in no form")
	}
	clipboard, host := action.Clipboard(server.atoms[asked.selection]), c.relay.host
	var content desktop.Content
	switch {
	case c.owns(server.selectionOwner(asked.selection)):
		// It has to answer itself, so its requests must go on.
		go func() {
			content, _ := host.ReadClipboard(c.ctx, clipboard, form.Name)
			server.answer(asked, content)
		}()
		return c.swallow()
	case slices.Contains(descriptions, server.atoms[asked.form]):
		if content, err = host.DescribeClipboard(c.ctx, clipboard, form.Name); err != nil {
			c.tell(r, err)
		}
	default:
		content, err = c.readClipboard(r, clipboard, form.Name)
	}
	if err != nil && c.oneShot {
		return c.fail(r)
	}
	server.answer(asked, content)
	return c.swallow()
}

func (c *client) readClipboard(r request, clipboard action.Clipboard, form string) (content desktop.Content, err error) {
	if !c.reading.continuedBy(clipboard, form) {
		c.reading = reading{clipboard: clipboard}
		c.reading.refusal = c.relay.hands.command(c, action.Action{Op: action.Command, Verb: action.ReadClipboard, Text: string(clipboard)})
	}
	if err = c.reading.refusal; err == nil {
		if content, err = c.relay.host.ReadClipboard(c.ctx, clipboard, form); err != nil {
			c.tell(r, err)
		}
	}
	c.reading.forms, c.reading.last = append(c.reading.forms, form), time.Now()
	if errors.Is(err, desktop.ErrClipboardChanged) {
		c.reading = reading{}
	}
	return content, err
}

func (s *server) selectionOwner(selection uint32) uint32 {
	reply, err := xproto.GetSelectionOwner(s.conn, xproto.Atom(selection)).Reply()
	if err != nil {
		return 0
	}
	return uint32(reply.Owner)
}

// answer declines where there is no content, or it cannot be written.
func (s *server) answer(asked conversion, content desktop.Content) {
	const partSize = 128 << 10 // well within a request's limit
	window, property := xproto.Window(asked.window), xproto.Atom(asked.property)
	kind, err := xproto.InternAtom(s.conn, true, uint16(len(content.Type)), content.Type).Reply()
	written, mode := err == nil && content.Type != "", byte(xproto.PropModeReplace)
	for rest := content.Data; written && (len(rest) > 0 || mode == xproto.PropModeReplace); mode = xproto.PropModeAppend {
		part := rest[:min(len(rest), partSize)]
		rest = rest[len(part):]
		units := uint32(len(part) * 8 / int(content.Bits))
		written = xproto.ChangePropertyChecked(s.conn, mode, window, property, kind.Atom, content.Bits, units, part).Check() == nil
	}
	if !written {
		property = 0
	}
	event := xproto.SelectionNotifyEvent{
		Time: xproto.Timestamp(asked.time), Requestor: window, Selection: xproto.Atom(asked.selection), Target: xproto.Atom(asked.form), Property: property,
	}
	_ = xproto.SendEventChecked(s.conn, false, window, 0, string(event.Bytes())).Check() // the window may have gone
}

// windowProperties begin the names of the properties that describe a window. Any other may be a paste on its way to that window.
var windowProperties = []string{"WM_", "_NET_", "_WIN_", "_MOTIF_WM_", "_GTK_", "_KDE_", "_OB_", "_GNOME_", "_XSETTINGS_", "_XEMBED", "XdndAware", "SM_CLIENT_ID"}

func (c *client) getProperty(r request) error {
	window, property := r.uint32(4), r.uint32(8)
	switch {
	case c.owns(window):
		return c.pass(r)
	case r.minor() != 0:
		return c.forbidLoudly(r, "deleting another program's property")
	case property >= xproto.AtomCutBuffer0 && property <= xproto.AtomCutBuffer7:
		_ = c.report(r, "reading a cut buffer, where some programs leave the selected text")
		return c.answer(newReply(0))
	case window == c.relay.server.root || c.relay.server.describesWindow(property):
		return c.pass(r)
	default:
		return c.answer(newReply(0)) // as if it were not set
	}
}

func (s *server) describesWindow(property uint32) bool {
	if known, ok := s.describing.Load(property); ok {
		return known.(bool)
	}
	reply, err := xproto.GetAtomName(s.conn, xproto.Atom(property)).Reply()
	if err != nil {
		return false
	}
	describes := slices.ContainsFunc(windowProperties, func(start string) bool { return strings.HasPrefix(reply.Name, start) })
	s.describing.Store(property, describes)
	return describes
}

// maySee waits out a prompt first, since guard may be halted from there.
func (c *client) maySee() error {
	c.relay.pause.RLock()
	defer c.relay.pause.RUnlock()
	return c.relay.host.MaySee()
}

func (c *client) getImage(r request) error {
	// A program reads its own pixels in order to repaint.
	own := c.owns(r.uint32(4))
	if !own {
		c.relay.hands.catchUp(c.ctx)
	}
	switch err := c.maySee(); {
	case err == nil:
		return c.pass(r)
	case own: // which may show what lies under or over them; an error would end the program
		return c.amend(r, func(reply []byte) []byte {
			clear(reply[packetSize:])
			return reply
		})
	default:
		c.tell(r, err)
		return c.fail(r)
	}
}

// copyPixels takes CopyArea and CopyPlane, whose copy of the screen could be kept for later or shown in a window.
func (c *client) copyPixels(r request) error {
	if !c.owns(r.uint32(4)) {
		if err := c.maySee(); err != nil {
			c.tell(r, err)
			return c.conclude(r, err)
		}
	}
	return c.passIfOwn(r, 8)
}
