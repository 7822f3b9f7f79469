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

const symbolCapsLock, symbolNumLock = 0xffe5, 0xff7f

// modifierKeys gives what each modifier adds to a chord. The symbols are from X11/keysymdef.h.
var modifierKeys = map[xproto.Keysym]action.Modifiers{
	0xffe1: action.Shift, 0xffe2: action.Shift,
	0xffe3: action.Ctrl, 0xffe4: action.Ctrl,
	0xffe7: action.Alt, 0xffe8: action.Alt, 0xffe9: action.Alt, 0xffea: action.Alt, // Meta and Alt
	0xffeb: action.Super, 0xffec: action.Super, 0xffed: action.Super, 0xffee: action.Super, // Super and Hyper
	0xfe03: 0, 0xfe11: 0, 0xff7e: 0, // ISO_Level3_Shift, ISO_Level5_Shift and Mode_switch
	symbolCapsLock: 0, symbolNumLock: 0,
}

// modifiersIn reads a forged event's state as every usual keymap assigns it.
func modifiersIn(state uint16) (mods action.Modifiers) {
	for mask, mod := range map[uint16]action.Modifiers{
		xproto.ModMaskShift: action.Shift, xproto.ModMaskControl: action.Ctrl,
		xproto.ModMask1: action.Alt, xproto.ModMask4: action.Super,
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
	if mods, ok := modifierKeys[plain]; ok {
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
	} else {
		group = 0 // where applications read shortcuts
	}
	// Control and Alt select other symbols on some keys.
	state &^= xproto.ModMaskControl | xproto.ModMask1 | xproto.ModMaskLock
	unshifted, shifted := k.symbol(layout, code, group, state&^xproto.ModMaskShift), k.symbol(layout, code, group, state)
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
