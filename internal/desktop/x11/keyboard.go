package x11

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jezek/xgb/xproto"

	"guard/action"
)

// Keyboard plans keys by meaning, whatever the layout. A plan holds only for
// the keyboard as it is, so make and send it inside one Exclusively.
type Keyboard struct {
	display *Display
	// keymap is as last read; nil after a change.
	keymap *keymap
	// loans are the unused keycodes that now stand for symbols the layout lacks.
	loans  map[Keysym]int
	lender *Keeper
}

// Keyboard starts a run of keys, which Restore ends.
func (d *Display) Keyboard() *Keyboard { return &Keyboard{display: d} }

// numLock changes only the keypad, so it alone may stay locked.
const numLock = xproto.ModMask2

// Chord plans a chord, which may be modifiers alone.
func (k *Keyboard) Chord(chord action.Chord) (Stroke, error) {
	state, err := k.read()
	if err != nil {
		return Stroke{}, err
	}
	return k.planChord(state, chord)
}

// Held plans a chord that stays down. The server does not repeat it, since a
// repeat would reach whatever had the focus by then; Keeper.Repeat does.
func (k *Keyboard) Held(chord action.Chord) (Stroke, Repeat, error) {
	state, err := k.read()
	if err != nil {
		return Stroke{}, Repeat{}, err
	}
	stroke, err := k.planChord(state, chord)
	if chord.Key == "" {
		return stroke, Repeat{}, err
	}
	return k.display.without(repeatKeys, state.controls, stroke), state.controls.repeat, err
}

// modifiersOfClick plans just these modifiers, whichever are locked.
func (k *Keyboard) modifiersOfClick(held action.Modifiers) (Stroke, error) {
	if state, err := stateFrom(k.display.askState()); err != nil || held == 0 && state.locked&^(numLock|xproto.ModMaskLock) == 0 {
		return Stroke{}, err
	}
	return k.Chord(action.Chord{Mods: held})
}

func (k *Keyboard) planChord(state keyboardState, chord action.Chord) (Stroke, error) {
	if chord.Key == "Caps_Lock" {
		state.locked &^= xproto.ModMaskLock // lifting the lock around its own key would undo the key
	}
	// Shortcuts are bound by the first layout.
	group := byte(0)
	if chord.Key == "" || chord.Types() {
		group = state.group
	}
	return k.plan(state, chord.Mods, SymbolOfKey(chord), group)
}

// Type plans one symbol.
func (k *Keyboard) Type(symbol Symbol) (Stroke, error) {
	state, err := k.read()
	if err != nil {
		return Stroke{}, err
	}
	return k.plan(state, 0, symbol, state.group)
}

func (k *Keyboard) read() (state keyboardState, err error) {
	k.keymap, state, err = k.display.readKeyboard()
	return state, err
}

func (k *Keyboard) locate(symbol Symbol, group, locked byte) (position, bool) {
	if keycode, lent := k.loans[symbol.keysym]; lent && symbol.is(k.keymap.gives(keycode, group, locked)) {
		return position{keycode: keycode, group: group}, true
	}
	if symbol.apart {
		return position{}, false
	}
	return k.keymap.find(symbol, group, locked)
}

func (k *Keyboard) plan(state keyboardState, modifiers action.Modifiers, symbol Symbol, group byte) (Stroke, error) {
	at := position{group: group}
	if symbol.keysym != 0 {
		var found bool
		if at, found = k.locate(symbol, group, state.locked&numLock); !found {
			return Stroke{}, errors.New("the keyboard layout lacks one of the keys")
		}
	}
	var held []modifierKey
	for _, m := range modifierKeys {
		if modifiers&m.modifier != 0 || m.modifier == action.Shift && at.shift {
			held = append(held, m)
		}
	}
	if at.altGr {
		held = append(held, modifierKey{keysym: keysymAltGr})
	}
	stroke, bits, switches, err := k.press(held, at.group)
	if err != nil {
		return Stroke{}, err
	}
	// Where a pair of modifiers is set to switch the layout, the second would be
	// lost, and two keys at once turn sticky keys off. There they are locked instead.
	var toLock byte
	if sticky := state.controls.has(stickyKeys); switches || sticky && (symbol.keysym != 0 || len(held) > 1) {
		stroke, toLock = Stroke{}, bits
	} else if sticky {
		stroke.up = append(stroke.up, k.display.unlatch(bits))
	}
	if symbol.keysym != 0 {
		stroke = stroke.around(k.display.fakeKey(xproto.Keycode(at.keycode)))
	}
	if changed := state.locked&^numLock | toLock; changed != 0 || at.group != state.group {
		locks := Stroke{down: script{k.display.lock(changed, toLock, at.group)}, up: script{k.display.lock(changed, state.locked, state.group)}}
		stroke = locks.around(stroke)
	}
	return k.display.without(filters, state.controls, stroke), nil
}

// press holds modifiers by their keys, which sets bits unless one key switches the meaning of the next.
func (k *Keyboard) press(modifiers []modifierKey, group byte) (stroke Stroke, bits byte, switches bool, err error) {
	for _, m := range modifiers {
		keycode, sets := k.keymap.keyOf(m, group)
		if sets == 0 {
			return Stroke{}, 0, false, fmt.Errorf("the keyboard's layout and modifier map leave no key that acts as %s", action.Chord{Mods: m.modifier})
		}
		switches = switches || k.keymap.gives(keycode, group, bits) != k.keymap.gives(keycode, group, 0)
		stroke, bits = stroke.around(k.display.fakeKey(xproto.Keycode(keycode))), bits|sets
	}
	return stroke, bits, switches, nil
}

// Lacks reports whether no key gives the symbol, so that Borrow is needed.
func (k *Keyboard) Lacks(symbol Symbol) (bool, error) {
	if k.keymap == nil {
		if _, err := k.read(); err != nil {
			return false, err
		}
	}
	_, found := k.locate(symbol, 0, 0)
	return !found, nil
}

// Spent reports whether Borrow needs a Restore first, having lent every unused keycode.
func (k *Keyboard) Spent() bool { return k.keymap != nil && len(k.keymap.unused()) == 0 }

// Borrow lends unused keycodes to as many of the missing symbols as it can, in
// order. Applications learn of a new keymap some time later, so let them catch
// up after Borrow and before Restore. Call it outside Exclusively.
func (k *Keyboard) Borrow(symbols []Symbol) (err error) {
	if _, err := k.read(); err != nil {
		return err
	}
	spare := k.keymap.unused()
	if len(spare) == 0 {
		return errors.New("the keyboard layout lacks a key and has no unused one to lend")
	}
	if k.lender == nil {
		if k.lender, err = k.display.StartKeeper(); err != nil {
			return err
		}
		k.loans = map[Keysym]int{}
	}
	// Looking further ahead would hold up the first character of a long text.
	const lookAhead = 500
	loans := Stroke{up: k.lender.held.up}
	var lent []Keysym
	for _, symbol := range symbols[:min(len(symbols), lookAhead)] {
		if _, found := k.locate(symbol, 0, 0); found || slices.Contains(lent, symbol.keysym) || len(lent) == len(spare) {
			continue
		}
		keycode := spare[len(lent)]
		k.loans[symbol.keysym], lent = keycode, append(lent, symbol.keysym)
		loans = loans.around(Stroke{down: script{assign(keycode, symbol.keysym)}, up: script{assign(keycode, 0)}})
	}
	k.keymap = nil
	return k.lender.Hold(loans)
}

// OnLoan reports whether the symbol is on a borrowed keycode.
func (k *Keyboard) OnLoan(symbol Symbol) bool { return k.loans[symbol.keysym] != 0 }

// Restore gives back the borrowed keycodes.
func (k *Keyboard) Restore() error {
	lender := k.lender
	k.keymap, k.loans, k.lender = nil, nil, nil
	if lender == nil {
		return nil
	}
	return lender.Close()
}

// assign fills both levels, or the server would make a capital letter the shifted one.
func assign(keycode int, keysym Keysym) []byte {
	const changeKeyboardMapping, levels = 100, 2
	return encode(changeKeyboardMapping, 1, 12, uint32(keycode)|levels<<8, uint32(keysym), uint32(keysym))
}
