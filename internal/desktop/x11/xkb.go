package x11

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jezek/xgb"

	"guard/internal/desktop"
)

// xgb has no XKB binding; these are the requests that guard needs.
const (
	xkbUseExtension   = 0
	xkbGetState       = 4
	xkbLatchLockState = 5
	xkbGetControls    = 6
	xkbSetControls    = 7

	xkbCoreKeyboard = 0x100
	// These are the devices that synthetic input comes from.
	xtestPointer, xtestKeyboard = 4, 5
)

// keyboardState is what changes the meaning of a key or click that guard sends.
type keyboardState struct {
	held, locked byte
	group        byte
	buttons      uint16
	// groupHeld is set while a key shifts to another layout.
	groupHeld bool
	controls  controls
}

func (d *Display) useXKB() error {
	if d.xkbOpcode == 0 {
		return errors.New("the X server has no XKEYBOARD extension")
	}
	_, err := ask(d.conn, d.enableXKB()).Reply()
	return err
}

// enableXKB must precede a connection's other XKB requests.
func (d *Display) enableXKB() []byte {
	const majorVersion = 1
	return encode(d.xkbOpcode, xkbUseExtension, 4, majorVersion)
}

func (d *Display) askState() *xgb.Cookie {
	return ask(d.conn, encode(d.xkbOpcode, xkbGetState, 4, xkbCoreKeyboard))
}

func stateFrom(cookie *xgb.Cookie) (keyboardState, error) {
	reply, err := cookie.Reply()
	if err != nil {
		return keyboardState{}, fmt.Errorf("cannot read the keyboard's state: %w", err)
	}
	return keyboardState{
		held: reply[9] | reply[10], locked: reply[11], group: reply[13],
		groupHeld: reply[12] != reply[13], buttons: xgb.Get16(reply[24:]),
	}, nil
}

func (d *Display) readKeyboard() (*keymap, keyboardState, error) {
	var stateCookie *xgb.Cookie
	var controls func() (controls, error)
	d.wire.together(func() { stateCookie, controls = d.askState(), d.askControls() })
	m, err := readDeviceXKBMap(d.conn, d.xkbOpcode, xtestKeyboard)
	if err != nil {
		m, err = ReadXKBMap(d.conn, d.xkbOpcode)
	}
	if err != nil {
		return nil, keyboardState{}, err
	}
	state, err := stateFrom(stateCookie)
	if err == nil {
		state.controls, err = controls()
	}
	return &keymap{m, int(d.setup.MinKeycode), int(d.setup.MaxKeycode)}, state, err
}

// lock selects a group, and sets the affected modifiers' locks.
func (d *Display) lock(affected, locked, group byte) []byte {
	const setGroup = 1
	return encode(d.xkbOpcode, xkbLatchLockState, 12,
		xkbCoreKeyboard|uint32(affected)<<16|uint32(locked&affected)<<24, setGroup|uint32(group)<<8)
}

// unlatch undoes what sticky keys make of modifiers that are tapped alone.
func (d *Display) unlatch(modifiers byte) []byte {
	return encode(d.xkbOpcode, xkbLatchLockState, 12, xkbCoreKeyboard|uint32(modifiers)<<16, uint32(modifiers)<<16)
}

// checkIdle fails if a modifier or button is down, which would turn the input
// that was judged into different input.
func (d *Display) checkIdle() error {
	state, err := stateFrom(d.askState())
	if err == nil && (state.held != 0 || state.groupHeld || state.buttons != 0) {
		return errors.New("a modifier key or mouse button is being held down, or is latched by sticky keys")
	}
	return err
}

// The keyboard's controls, from X11/extensions/XKB.h.
const (
	repeatKeys = 1 << 0
	slowKeys   = 1 << 1
	bounceKeys = 1 << 2
	stickyKeys = 1 << 3
	// accessXKeys lets five taps of Shift, or a long one, turn the others on.
	accessXKeys = 1 << 6
	overlayKeys = 3 << 10

	// filterKeys drop or replace keys. They are aids for hands, and apply to synthetic keys too.
	filterKeys = slowKeys | bounceKeys | accessXKeys | overlayKeys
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
