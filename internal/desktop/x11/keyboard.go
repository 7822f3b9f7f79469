package x11

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"guard/action"
)

// Keyboard sends keys by meaning, whatever the layout.
type Keyboard struct {
	display *Display
	keymap  keymap
	// borrowed lists the unused keycodes that now stand for symbols the layout lacks.
	borrowed []xproto.Keycode
}

// Keyboard starts a run of keys, which Restore ends.
func (d *Display) Keyboard() *Keyboard { return &Keyboard{display: d} }

// Chord presses and releases a chord. Call it inside Exclusively.
func (k *Keyboard) Chord(chord action.Chord) error {
	var keysyms []Keysym
	for _, m := range modifierKeysyms {
		if chord.Mods&m.modifier != 0 {
			keysyms = append(keysyms, m.keysym)
		}
	}
	if chord.Key != "" {
		keysyms = append(keysyms, KeysymOfKey(chord))
	}
	if chord.Key == "Caps_Lock" {
		return k.strike(keysyms)
	}
	return k.withoutLocks(func() error { return k.strike(keysyms) })
}

// Type presses and releases one symbol. Call it inside Exclusively.
func (k *Keyboard) Type(keysym Keysym) error {
	return k.withoutLocks(func() error { return k.strike([]Keysym{keysym}) })
}

// Lacks reports whether no key gives the symbol, so that Borrow is needed.
func (k *Keyboard) Lacks(keysym Keysym) (bool, error) {
	if k.keymap.rows == nil {
		if err := k.readKeymap(); err != nil {
			return false, err
		}
	}
	return k.keymap.keysFor(keysym) == nil, nil
}

// Borrow lends unused keycodes to as many of the missing symbols as it can, in
// order. Applications learn of a new keymap some time later, so let them catch
// up after Borrow and before Restore.
func (k *Keyboard) Borrow(keysyms []Keysym) error {
	if err := k.readKeymap(); err != nil {
		return err
	}
	spare := k.keymap.unused()
	if len(spare) == 0 {
		return errors.New("the keyboard layout lacks a key and has no unused one to lend")
	}
	var lent []Keysym
	for _, keysym := range keysyms {
		if len(lent) == len(spare) {
			break
		}
		if slices.Contains(lent, keysym) || k.keymap.keysFor(keysym) != nil {
			continue
		}
		k.borrowed = append(k.borrowed, spare[len(lent)])
		if err := k.assign(spare[len(lent)], keysym); err != nil {
			return err
		}
		lent = append(lent, keysym)
	}
	return k.readKeymap()
}

// Borrowed reports whether the keymap is altered.
func (k *Keyboard) Borrowed() bool { return len(k.borrowed) > 0 }

// OnLoan reports whether the symbol is on a borrowed keycode.
func (k *Keyboard) OnLoan(keysym Keysym) bool {
	keys := k.keymap.keysFor(keysym)
	return len(keys) == 1 && slices.Contains(k.borrowed, keys[0])
}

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
func (k *Keyboard) strike(keysyms []Keysym) error {
	if err := k.readKeymap(); err != nil {
		return err
	}
	var keycodes []xproto.Keycode
	for _, keysym := range keysyms {
		needed := k.keymap.keysFor(keysym)
		if needed == nil {
			return errors.New("the keyboard layout lacks one of the keys")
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
	_, err := xproto.GetInputFocus(k.display.conn).Reply()
	return err
}

func (k *Keyboard) readKeymap() error {
	setup := k.display.setup
	reply, err := xproto.GetKeyboardMapping(k.display.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return fmt.Errorf("cannot read the keymap: %w", err)
	}
	k.keymap = keymap{first: setup.MinKeycode, rows: slices.Collect(slices.Chunk(reply.Keysyms, int(reply.KeysymsPerKeycode)))}
	return nil
}

// assign fills both levels, or the server would make a capital letter the shifted one.
func (k *Keyboard) assign(keycode xproto.Keycode, keysym Keysym) error {
	return xproto.ChangeKeyboardMappingChecked(k.display.conn, 1, keycode, 2, []Keysym{keysym, keysym}).Check()
}
