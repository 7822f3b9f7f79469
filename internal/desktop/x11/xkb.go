package x11

import (
	"errors"
	"fmt"

	"github.com/jezek/xgb"
)

// xgb has no XKB binding; these are the three requests that guard needs.
const (
	xkbUseExtension   = 0
	xkbGetState       = 4
	xkbLatchLockState = 5
	xkbCoreKeyboard   = 0x100
)

// keyboardState is what changes the meaning of a key or click that guard sends.
type keyboardState struct {
	held, locked byte
	group        byte
	buttons      uint16
}

func (d *Display) useXKB() error {
	if d.xkbOpcode = d.extensionOpcode("XKEYBOARD"); d.xkbOpcode == 0 {
		return errors.New("the X server has no XKEYBOARD extension")
	}
	const majorVersion = 1
	_, err := d.xkbRequest(xkbUseExtension, majorVersion, make([]byte, 2), true).Reply()
	return err
}

func (d *Display) keyboardState() (keyboardState, error) {
	reply, err := d.xkbRequest(xkbGetState, xkbCoreKeyboard, make([]byte, 2), true).Reply()
	if err != nil {
		return keyboardState{}, fmt.Errorf("cannot read the keyboard's state: %w", err)
	}
	return keyboardState{held: reply[9] | reply[10], locked: reply[11], group: reply[13], buttons: xgb.Get16(reply[24:])}, nil
}

func (d *Display) lock(modifiers, group byte) error {
	const allModifiers, setGroup = 0xff, 1
	body := []byte{allModifiers, modifiers, setGroup, group, 0, 0, 0, 0, 0, 0}
	return d.xkbRequest(xkbLatchLockState, xkbCoreKeyboard, body, false).Check()
}

func (d *Display) xkbRequest(minor byte, first uint16, rest []byte, hasReply bool) *xgb.Cookie {
	request := append([]byte{d.xkbOpcode, minor, 0, 0, 0, 0}, rest...)
	xgb.Put16(request[2:], uint16(len(request)/4))
	xgb.Put16(request[4:], first)
	cookie := d.conn.NewCookie(true, hasReply)
	d.conn.NewRequest(request, cookie)
	return cookie
}

// CheckIdle fails if a modifier or button is down, which would turn the input
// that was judged into different input.
func (d *Display) CheckIdle() error {
	state, err := d.keyboardState()
	if err == nil && (state.held != 0 || state.buttons != 0) {
		return errors.New("a modifier key or mouse button is being held down")
	}
	return err
}
