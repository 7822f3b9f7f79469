package x11

import (
	"errors"
	"fmt"

	"github.com/jezek/xgb"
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
	m, err := ReadDeviceXKBMap(d.conn, d.xkbOpcode, xtestKeyboard)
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

// CheckIdle fails if a modifier or button is down, which would turn the input
// that was judged into different input.
func (d *Display) CheckIdle() error {
	state, err := stateFrom(d.askState())
	if err == nil && (state.held != 0 || state.groupHeld || state.buttons != 0) {
		return errors.New("a modifier key or mouse button is being held down, or is latched by sticky keys")
	}
	return err
}
