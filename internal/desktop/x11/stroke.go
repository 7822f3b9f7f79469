package x11

import (
	"image"
	"slices"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// script is a run of encoded requests that have no replies.
type script [][]byte

// stroke is input that goes down and comes up again. It is planned whole, so a
// failure to plan it presses nothing.
type stroke struct {
	down, up script
	// abandon ends the stroke where it does least, if that differs from up.
	abandon script
	// again repeats the key of a stroke that is down.
	again script
}

// around keeps s down for as long as inner is.
func (s stroke) around(inner stroke) stroke {
	return stroke{down: slices.Concat(s.down, inner.down), up: slices.Concat(inner.up, s.up), again: inner.again}
}

// Strike sends a whole stroke in one write, so that guard's death cannot leave half of it.
func (d *Display) Strike(s stroke) error { return d.play(slices.Concat(s.down, s.up)) }

func (d *Display) play(requests script) error {
	cookies := make([]*xgb.Cookie, len(requests))
	var done xproto.GetInputFocusCookie
	d.wire.together(func() {
		for i, request := range requests {
			cookies[i] = tell(d.conn, request)
		}
		done = xproto.GetInputFocus(d.conn)
	})
	_, err := done.Reply()
	for _, cookie := range cookies {
		if err == nil {
			err = cookie.Check()
		}
	}
	return err
}

func (d *Display) fake(event, detail byte) []byte {
	const fakeInput = 2
	return encode(d.xtestOpcode, fakeInput, 32, uint32(event)|uint32(detail)<<8)
}

func (d *Display) fakeKey(keycode xproto.Keycode) stroke {
	press, release := d.fake(xproto.KeyPress, byte(keycode)), d.fake(xproto.KeyRelease, byte(keycode))
	return stroke{down: script{press}, up: script{release}, again: script{release, press}}
}

func (d *Display) fakeMotion(point image.Point) []byte {
	request := d.fake(xproto.MotionNotify, 0)
	xgb.Put32(request[12:], uint32(d.root))
	xgb.Put16(request[24:], uint16(point.X))
	xgb.Put16(request[26:], uint16(point.Y))
	return request
}
