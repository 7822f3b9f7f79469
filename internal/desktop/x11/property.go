package x11

import (
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"guard/internal/desktop"
)

const maxPropertyWords = 1 << 14

// atom gives 0 when the connection is gone, which fails the request that uses it.
func (d *Display) atom(name string) xproto.Atom {
	if atom, ok := d.atoms.Load(name); ok {
		return atom.(xproto.Atom)
	}
	reply, err := xproto.InternAtom(d.conn, false, uint16(len(name)), name).Reply()
	if err != nil {
		return 0
	}
	d.atoms.Store(name, reply.Atom)
	return reply.Atom
}

// internAtoms looks up at once those that describing a window needs, since it cannot wait for one.
func (d *Display) internAtoms() error {
	names := []string{
		"WM_STATE", "WM_NAME", "WM_CLASS", "WM_TRANSIENT_FOR", "_NET_WM_NAME", "_GTK_FRAME_EXTENTS",
		"_NET_ACTIVE_WINDOW", "AT_SPI_BUS", "XIM_SERVERS",
		"_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_TOOLTIP", "_NET_WM_WINDOW_TYPE_DND", "_NET_WM_WINDOW_TYPE_DOCK",
		"_NET_WM_WINDOW_TYPE_NOTIFICATION", "_NET_WM_WINDOW_TYPE_DIALOG",
	}
	cookies := make([]xproto.InternAtomCookie, len(names))
	d.wire.together(func() {
		for i, name := range names {
			cookies[i] = xproto.InternAtom(d.conn, false, uint16(len(name)), name)
		}
	})
	for i, cookie := range cookies {
		reply, err := cookie.Reply()
		if err != nil {
			return err
		}
		d.atoms.Store(names[i], reply.Atom)
	}
	return nil
}

// property is nil when the property or the window does not exist.
func (d *Display) property(window xproto.Window, name string) []byte {
	return d.askProperty(window, name)()
}

func (d *Display) askProperty(window xproto.Window, name string) func() []byte {
	cookie := xproto.GetProperty(d.conn, false, window, d.atom(name), xproto.GetPropertyTypeAny, 0, maxPropertyWords)
	return func() []byte {
		reply, err := cookie.Reply()
		if err != nil || len(reply.Value) == 0 {
			return nil
		}
		return reply.Value
	}
}

func numbers(property []byte) []uint32 {
	var numbers []uint32
	for ; len(property) >= 4; property = property[4:] {
		numbers = append(numbers, xgb.Get32(property))
	}
	return numbers
}

func number(property []byte) uint32 {
	if len(property) < 4 {
		return 0
	}
	return xgb.Get32(property)
}

// Class is the instance and class that a window claims.
func (d *Display) Class(w desktop.Window) []string {
	return strings.Split(strings.TrimSuffix(string(d.property(xproto.Window(w.ID), "WM_CLASS")), "\x00"), "\x00")
}

// TreeAddress is the AT-SPI bus address that this display advertises, if any.
func (d *Display) TreeAddress() string { return string(d.property(d.root, "AT_SPI_BUS")) }

// InputMethods lists the processes that offer an input method to this display's programs.
func (d *Display) InputMethods() (pids []int) {
	for _, name := range numbers(d.property(d.root, "XIM_SERVERS")) {
		// A name outlives its server.
		if server, err := xproto.GetSelectionOwner(d.conn, xproto.Atom(name)).Reply(); err == nil && server.Owner != 0 {
			pids = append(pids, d.askProcess(server.Owner)())
		}
	}
	return pids
}
