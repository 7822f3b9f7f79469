//go:build linux

package x11_test

import (
	"testing"

	"github.com/jezek/xgb/composite"
	"github.com/jezek/xgb/xproto"

	"guard/confirm"
	"guard/internal/desktop/x11"
)

func TestAllowDoesNotCountUnderTheCompositeOverlayWindow(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	a, card := d.askLive(request())
	conn, err := x11.DialInput(d.ctx, d.prompter.Display)
	d.must(err)
	defer conn.Close()
	_, err = conn.Enable("Composite")
	d.must(err)
	overlay, err := composite.GetOverlayWindow(conn.X, d.root).Reply()
	d.must(err)
	id, err := xproto.NewWindowId(conn.X)
	d.must(err)
	// Only the upper third, where the question is, so that the buttons still show.
	xproto.CreateWindow(conn.X, 0, id, overlay.OverlayWin, int16(card.Min.X), int16(card.Min.Y), uint16(card.Dx()), uint16(card.Dy()/3), 0,
		xproto.WindowClassInputOutput, 0, xproto.CwBackPixel, []uint32{0})
	d.must(xproto.MapWindowChecked(conn.X, id).Check())
	d.must(d.Press("alt+a"))
	a.wantStillOpen()
}

func TestTheKeyThatWakesABlankScreenDoesNotAllow(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	blankAndPress := func() {
		d.must(d.WhileFrozen(func(x *x11.InputConn) error {
			xproto.ForceScreenSaver(x.X, xproto.ScreenSaverActive)
			return d.Press("alt+a")
		}))
	}
	a, _ := d.askLive(request())
	blankAndPress()
	a.wantStillOpen()

	a, _ = d.askLive(request())
	blankAndPress()
	d.must(d.Allow(d.ctx))
	a.want(confirm.Allowed, keyboard)
}
