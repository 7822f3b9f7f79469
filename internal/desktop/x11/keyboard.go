package x11

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"guard/action"
)

// Keyboard sends keys by meaning, whatever the layout. For a symbol that the
// layout lacks it borrows an unused keycode, until Restore.
type Keyboard struct {
	display *Display
	// borrowed lists the lent keycodes, oldest first.
	borrowed []xproto.Keycode
	keymap   *xproto.GetKeyboardMappingReply
}

// Keyboard starts a run of keys, which Restore ends.
func (d *Display) Keyboard() *Keyboard { return &Keyboard{display: d} }

// Chord presses and releases a chord. Call it inside Exclusively.
func (k *Keyboard) Chord(chord action.Chord) error {
	var keysyms []xproto.Keysym
	for _, m := range modifierKeysyms {
		if chord.Mods&m.modifier != 0 {
			keysyms = append(keysyms, m.keysym)
		}
	}
	if chord.Key != "" {
		keysym, ok := keysymOfKey(chord)
		if !ok {
			return fmt.Errorf("X11 has no key %q", chord.Key)
		}
		keysyms = append(keysyms, keysym)
	}
	if chord.Key == "Caps_Lock" {
		return k.strike(keysyms)
	}
	return k.withoutLocks(func() error { return k.strike(keysyms) })
}

// Rune types one character. Call it inside Exclusively.
func (k *Keyboard) Rune(r rune) error {
	return k.withoutLocks(func() error { return k.strike([]xproto.Keysym{keysymOfRune(r)}) })
}

// Borrowed reports whether the keymap is altered. Applications read it some
// time after a key arrives, so let them catch up before the next Rune or Restore.
func (k *Keyboard) Borrowed() bool { return len(k.borrowed) > 0 }

// Restore gives back the borrowed keycodes.
func (k *Keyboard) Restore() error {
	var err error
	for _, keycode := range k.borrowed {
		err = errors.Join(err, k.assign(keycode, 0))
	}
	k.borrowed = nil
	return err
}

// withoutLocks lifts Caps Lock and selects the first layout while f runs.
func (k *Keyboard) withoutLocks(f func() error) error {
	state, err := k.display.keyboardState()
	if err != nil {
		return err
	}
	if state.locked&xproto.ModMask2 == state.locked && state.group == 0 {
		return f()
	}
	// Num Lock (Mod2) changes only the keypad, which is never used.
	if err := k.display.lock(state.locked&xproto.ModMask2, 0); err != nil {
		return err
	}
	return errors.Join(f(), k.display.lock(state.locked, state.group))
}

// strike finds every keycode before pressing any, so a failure presses nothing.
func (k *Keyboard) strike(keysyms []xproto.Keysym) error {
	setup := k.display.setup
	var err error
	k.keymap, err = xproto.GetKeyboardMapping(k.display.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return fmt.Errorf("cannot read the keymap: %w", err)
	}
	var keycodes []xproto.Keycode
	for i, keysym := range keysyms {
		needed, err := k.keycodesFor(keysym, i == len(keysyms)-1)
		if err != nil {
			return err
		}
		for _, keycode := range needed {
			if !slices.Contains(keycodes, keycode) {
				keycodes = append(keycodes, keycode)
			}
		}
	}
	for _, keycode := range keycodes {
		xtest.FakeInput(k.display.conn, xproto.KeyPress, byte(keycode), 0, 0, 0, 0, 0)
	}
	for _, keycode := range slices.Backward(keycodes) {
		xtest.FakeInput(k.display.conn, xproto.KeyRelease, byte(keycode), 0, 0, 0, 0, 0)
	}
	_, err = xproto.GetInputFocus(k.display.conn).Reply()
	return err
}

// keycodesFor never borrows for a modifier: a borrowed key would not modify,
// and ctrl+a would arrive as a.
func (k *Keyboard) keycodesFor(keysym xproto.Keysym, mayBorrow bool) ([]xproto.Keycode, error) {
	if keycode, ok := k.find(keysym, 0); ok {
		return []xproto.Keycode{keycode}, nil
	}
	if !mayBorrow {
		return nil, errors.New("the keyboard layout lacks one of the chord's modifiers")
	}
	if keycode, ok := k.find(keysym, 1); ok {
		if shift, ok := k.find(keysymShift, 0); ok {
			return []xproto.Keycode{shift, keycode}, nil
		}
	}
	keycode, err := k.spare()
	if err != nil {
		return nil, err
	}
	k.borrowed = append(k.borrowed, keycode)
	return []xproto.Keycode{keycode}, k.assign(keycode, keysym)
}

func (k *Keyboard) find(keysym xproto.Keysym, level int) (xproto.Keycode, bool) {
	for i, row := range slices.Collect(slices.Chunk(k.keymap.Keysyms, int(k.keymap.KeysymsPerKeycode))) {
		if level < len(row) && row[level] == keysym {
			return k.display.setup.MinKeycode + xproto.Keycode(i), true
		}
	}
	return 0, false
}

// spare picks an unused keycode, or else the one borrowed longest ago.
func (k *Keyboard) spare() (xproto.Keycode, error) {
	rows := slices.Collect(slices.Chunk(k.keymap.Keysyms, int(k.keymap.KeysymsPerKeycode)))
	// Keycode 8 stands for "no key" in Chromium.
	for i := len(rows) - 1; i > 0; i-- {
		if slices.Max(rows[i]) == 0 {
			return k.display.setup.MinKeycode + xproto.Keycode(i), nil
		}
	}
	if len(k.borrowed) == 0 {
		return 0, errors.New("the keyboard layout lacks a character and has no unused key to lend")
	}
	oldest := k.borrowed[0]
	k.borrowed = k.borrowed[1:]
	return oldest, nil
}

// assign fills both levels, or the server would make a capital letter the shifted one.
func (k *Keyboard) assign(keycode xproto.Keycode, keysym xproto.Keysym) error {
	return xproto.ChangeKeyboardMappingChecked(k.display.conn, 1, keycode, 2, []xproto.Keysym{keysym, keysym}).Check()
}
