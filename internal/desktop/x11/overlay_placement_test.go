//go:build linux

package x11_test

import (
	"encoding/binary"
	"image"
	"testing"

	"github.com/jezek/xgb/xproto"

	"guard/action"
)

func (d *desk) cardFor(target image.Rectangle) image.Rectangle {
	r := request(action.Purchase)
	r.Outline = target
	a := d.ask(r)
	card, err := d.AwaitPrompt(d.ctx)
	d.must(err)
	a.wantStillOpen()
	return card
}

func TestTheCardKeepsOffThePointerAndTheTarget(t *testing.T) {
	d := newDesk(t)
	if card := d.cardFor(image.Rectangle{}); card.Min.Add(card.Max).Sub(d.screen.Max).Div(4) != (image.Point{}) {
		t.Errorf("with nothing to avoid the card is at %v", card)
	}
	pointer, target := image.Pt(500, 400), image.Rect(600, 380, 680, 410)
	d.must(d.MoveMouse(pointer))
	if card := d.cardFor(target); pointer.In(card) || card.Overlaps(target) || !card.In(d.screen) {
		t.Errorf("the card is at %v", card)
	}
}

func TestTheCardIsScaledToTheScreen(t *testing.T) {
	for _, c := range []struct {
		screen    image.Point
		resources string
		width     int
	}{
		{image.Pt(800, 600), "", 520},
		{image.Pt(3840, 2160), "", 1040},
		{image.Pt(1920, 1080), "Xft.antialias:\t1\nXft.dpi:\t144\n", 780},
		{image.Pt(1920, 1080), "Xft.dpi:\tNaN\n", 520},
		{image.Pt(800, 600), "Xft.dpi:\t9000\n", 780},
	} {
		d := newDeskOfSize(t, c.screen)
		d.must(xproto.ChangePropertyChecked(d.x, xproto.PropModeReplace, d.root, xproto.AtomResourceManager, xproto.AtomString, 8,
			uint32(len(c.resources)), []byte(c.resources)).Check())
		if card := d.cardFor(image.Rectangle{}); !card.In(d.screen) || card.Dx() > c.width || card.Dx() < c.width*2/3 {
			t.Errorf("%v with %q: the card is at %v", c.screen, c.resources, card)
		}
	}
}

func TestTheCardIsOnTheTargetsMonitor(t *testing.T) {
	d := newDeskOfSize(t, image.Pt(2400, 800))
	left, right := image.Rect(0, 0, 1200, 800), image.Rect(1200, 0, 2400, 800)
	d.addMonitor(xproto.AtomPrimary, left)
	d.addMonitor(xproto.AtomSecondary, right)
	if card := d.cardFor(image.Rect(1210, 10, 1290, 40)); !card.In(right) {
		t.Errorf("the card is at %v", card)
	}
}

// addMonitor sends RandR 1.5's SetMonitor, which xgb lacks.
func (d *desk) addMonitor(name xproto.Atom, area image.Rectangle) {
	randr, err := xproto.QueryExtension(d.x, 5, "RANDR").Reply()
	d.must(err)
	packet, err := binary.Append([]byte{randr.MajorOpcode, 43, 8, 0}, binary.LittleEndian, struct {
		Root       xproto.Window
		Name       xproto.Atom
		_          uint32
		X, Y, W, H int16
		_          [2]uint32
	}{Root: d.root, Name: name, X: int16(area.Min.X), Y: int16(area.Min.Y), W: int16(area.Dx()), H: int16(area.Dy())})
	d.must(err)
	cookie := d.x.NewCookie(true, false)
	d.x.NewRequest(packet, cookie)
	d.must(cookie.Check())
}
