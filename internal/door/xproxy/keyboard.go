package xproxy

import (
	"errors"
	"fmt"
	"unicode"

	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/internal/desktop/x11"
)

// keyboard is the agent's own: no key that it holds is down on the real one.
type keyboard struct {
	remapped map[xproto.Keycode][]xproto.Keysym
	// held has only modifiers. Any other key acts once, at its press, and so never repeats.
	held   map[xproto.Keycode]modifier
	locked byte
	group  int
	// tapping is set while the held modifiers have modified nothing.
	tapping bool
}

// modifier is what a held key adds to a chord, and to the X state mask.
type modifier struct {
	chord action.Modifiers
	mask  byte
}

// stroke is what a press amounts to: a character, a chord, or nothing yet.
type stroke struct {
	character rune
	chord     action.Chord
}

// Symbols, from X11/keysymdef.h.
const (
	symbolShiftL, symbolShiftR     = 0xffe1, 0xffe2
	symbolControlL, symbolControlR = 0xffe3, 0xffe4
	symbolCapsLock, symbolNumLock  = 0xffe5, 0xff7f
	symbolMetaL, symbolAltR        = 0xffe7, 0xffea
	symbolSuperL, symbolHyperR     = 0xffeb, 0xffee
	symbolLevel3, symbolLevel5     = 0xfe03, 0xfe11
	symbolModeSwitch               = 0xff7e
)

func modifierOf(symbol xproto.Keysym) (mods action.Modifiers, ok bool) {
	switch {
	case symbol == symbolShiftL, symbol == symbolShiftR:
		return action.Shift, true
	case symbol == symbolControlL, symbol == symbolControlR:
		return action.Ctrl, true
	case symbol >= symbolMetaL && symbol <= symbolAltR:
		return action.Alt, true
	case symbol >= symbolSuperL && symbol <= symbolHyperR:
		return action.Super, true
	}
	switch symbol {
	case symbolCapsLock, symbolNumLock, symbolLevel3, symbolLevel5, symbolModeSwitch:
		return 0, true
	default:
		return 0, false
	}
}

// modifiersIn reads a forged event's state as every usual keymap assigns it.
func modifiersIn(state uint16) (mods action.Modifiers) {
	for mask, mod := range map[uint16]action.Modifiers{
		xproto.ModMaskShift: action.Shift, xproto.ModMaskControl: action.Ctrl, xproto.ModMask1: action.Alt, xproto.ModMask4: action.Super,
	} {
		if state&mask != 0 {
			mods |= mod
		}
	}
	return mods
}

func (k *keyboard) heldMask() (mask byte) {
	for _, m := range k.held {
		mask |= m.mask
	}
	return mask
}

// modify gives the modifiers that apply to an event, after which they are no tap.
func (k *keyboard) modify(e event) action.Modifiers {
	k.tapping = false
	return k.heldModifiers() | modifiersIn(e.state)
}

func (k *keyboard) heldModifiers() (mods action.Modifiers) {
	for _, m := range k.held {
		mods |= m.chord
	}
	return mods
}

func (k *keyboard) symbol(layout *x11.XKBMap, code xproto.Keycode, group int, state byte) xproto.Keysym {
	row, ok := k.remapped[code]
	switch {
	case !ok:
		return layout.Symbol(code, group, state)
	case state&xproto.ModMaskShift != 0 && len(row) > 1 && row[1] != 0:
		return row[1]
	default:
		return row[0]
	}
}

func (k *keyboard) press(layout *x11.XKBMap, e event) (stroke, error) {
	code := xproto.Keycode(e.detail)
	plain := k.symbol(layout, code, 0, 0)
	if mods, ok := modifierOf(plain); ok {
		k.hold(code, plain, modifier{mods, layout.Modifiers(code)})
		return stroke{}, nil
	}
	mods, state, group := k.modify(e), k.heldMask()|k.locked|byte(e.state), k.group
	if mods&action.Shift != 0 {
		state |= xproto.ModMaskShift
	}
	if e.forged {
		group = int(e.state >> 13 & 3)
	}
	if mods&^action.Shift == 0 {
		if character, ok := printable(k.symbol(layout, code, group, state)); ok {
			return stroke{character: character}, nil
		}
	}
	// Control and Alt select other symbols on some keys, and applications read shortcuts in the first group.
	state &^= xproto.ModMaskControl | xproto.ModMask1 | xproto.ModMaskLock
	unshifted, shifted := k.symbol(layout, code, 0, state&^xproto.ModMaskShift), k.symbol(layout, code, 0, state)
	if mods&^action.Shift == 0 {
		unshifted, shifted = k.symbol(layout, code, group, state&^xproto.ModMaskShift), k.symbol(layout, code, group, state)
	}
	chord, err := chordOf(mods, unshifted, shifted)
	return stroke{chord: chord}, err
}

func printable(symbol xproto.Keysym) (rune, bool) {
	character, ok := x11.RuneOfKeysym(symbol)
	return character, ok && !unicode.IsControl(character)
}

func chordOf(mods action.Modifiers, unshifted, shifted xproto.Keysym) (action.Chord, error) {
	plain, isCharacter := printable(unshifted)
	character, stillCharacter := printable(shifted)
	if !isCharacter {
		if name, ok := x11.KeyOfKeysym(unshifted); ok {
			return action.Chord{Mods: mods, Key: name}, nil
		}
	}
	if !stillCharacter {
		return action.Chord{}, fmt.Errorf("the key with symbol %#x, which guard cannot judge", uint32(shifted))
	}
	// Shift and = are the key +, while Shift and A are shift+a.
	if unicode.ToLower(character) != unicode.ToLower(plain) {
		mods &^= action.Shift
	}
	chord, err := action.ParseChord(string(unicode.ToLower(character)))
	if err != nil {
		return chord, errors.New("a chord with an invisible character")
	}
	chord.Mods = mods
	return chord, nil
}

// hold takes a repeated press, of which xdotool makes up to three, for one.
func (k *keyboard) hold(code xproto.Keycode, symbol xproto.Keysym, m modifier) {
	if _, down := k.held[code]; down {
		return
	}
	if symbol == symbolCapsLock || symbol == symbolNumLock {
		k.locked ^= m.mask
	}
	k.tapping = k.tapping || len(k.held) == 0
	k.held[code] = m
}

// release gives a chord if modifiers were pressed and let go on their own.
func (k *keyboard) release(e event) stroke {
	code := xproto.Keycode(e.detail)
	if _, down := k.held[code]; !down {
		return stroke{}
	}
	var tap stroke
	if k.tapping {
		tap.chord.Mods, k.tapping = k.heldModifiers(), false
	}
	delete(k.held, code)
	return tap
}
