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
			cookies[i] = d.conn.NewCookie(true, false)
			d.conn.NewRequest(request, cookies[i])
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

// encode makes a request whose body is size bytes, beginning with words.
func encode(major, minor byte, size int, words ...uint32) []byte {
	request := make([]byte, 4+size)
	request[0], request[1] = major, minor
	xgb.Put16(request[2:], uint16(len(request)/4))
	for i, word := range words {
		xgb.Put32(request[4+4*i:], word)
	}
	return request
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
