package x11

import (
	"fmt"
	"slices"
	"time"

	"github.com/jezek/xgb"

	"guard/internal/desktop"
)

// The keyboard's controls, from X11/extensions/XKB.h.
const (
	repeatKeys = 1 << 0
	slowKeys   = 1 << 1
	bounceKeys = 1 << 2
	stickyKeys = 1 << 3
	// accessXKeys lets five taps of Shift, or a long one, turn the others on.
	accessXKeys = 1 << 6
	overlays    = 3 << 10

	// filters drop or replace keys. They are aids for hands, and apply to synthetic keys too.
	filters = slowKeys | bounceKeys | accessXKeys | overlays
)

// controlled lists the keyboards that a synthetic key passes through. A change to the first is also one to the second.
var controlled = [2]uint32{xkbCoreKeyboard, xtestKeyboard}

type controls struct {
	enabled [len(controlled)]uint32
	repeat  desktop.RepeatRate
}

func (c controls) has(control uint32) bool { return (c.enabled[0]|c.enabled[1])&control != 0 }

func (d *Display) askControls() func() (controls, error) {
	var cookies [len(controlled)]*xgb.Cookie
	for i, device := range controlled {
		cookies[i] = ask(d.conn, encode(d.xkbOpcode, xkbGetControls, 4, device))
	}
	return func() (c controls, _ error) {
		core, err := cookies[0].Reply()
		if err != nil {
			return c, fmt.Errorf("cannot read the keyboard's settings: %w", err)
		}
		if c.enabled[0] = xgb.Get32(core[56:]); c.has(repeatKeys) {
			at := func(offset int) time.Duration { return time.Duration(xgb.Get16(core[offset:])) * time.Millisecond }
			c.repeat = desktop.RepeatRate{Delay: at(20), Interval: at(22)}
		}
		// Not every server has the second.
		if own, err := cookies[1].Reply(); err == nil {
			c.enabled[1] = xgb.Get32(own[56:])
		}
		return c, nil
	}
}

// without turns some controls off for as long as each part of a stroke takes, which is one write.
func (d *Display) without(unwanted uint32, c controls, s stroke) stroke {
	const controlsEnabled = 1 << 31
	var off, on script
	for i, device := range controlled {
		if affected := (c.enabled[0] | c.enabled[i]) & unwanted; affected != 0 && c.enabled[i] != 0 {
			set := func(to uint32) []byte {
				return encode(d.xkbOpcode, xkbSetControls, 96, device, 0, 0, 0, 0, affected, to, controlsEnabled)
			}
			off, on = append(off, set(0)), append(on, set(c.enabled[i]&affected))
		}
	}
	return stroke{down: slices.Concat(off, s.down, on), up: slices.Concat(off, s.up, on), again: slices.Concat(off, s.again, on)}
}
