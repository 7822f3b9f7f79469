package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/internal/desktop"
)

// keyboard plans keys by meaning, whatever the layout. A plan holds only for
// the keyboard as it is, so make and send it inside one Exclusively.
type keyboard struct {
	display *Display
	// keymap is as last read; nil after a change.
	keymap *keymap
	// borrowed are the unused keycodes that now stand for symbols the layout lacks.
	borrowed map[Keysym]int
	undoer   *undoer
	// resume brings back the input method, if one has been set aside.
	resume func() error
	// unseen is set when a key that depends on either was sent and not seen to arrive.
	// An application looks a key up when it gets round to it, so both must outlast that.
	unseen bool
}

// Keyboard starts a run of keys, which Close ends.
func (d *Display) Keyboard() desktop.Keyboard { return &keyboard{display: d} }

// numLock changes only the keypad, so it alone may stay locked.
const numLock = xproto.ModMask2

func (k *keyboard) Plan(key desktop.Key) (func() error, error) {
	planned, err := k.planKey(key)
	return func() error { return k.display.strike(planned) }, err
}

func (k *keyboard) planKey(key desktop.Key) (stroke, error) {
	state, err := k.read()
	switch {
	case err != nil:
		return stroke{}, err
	case key.Char != 0:
		return k.plan(state, 0, symbolOf(key), state.group)
	default:
		return k.planChord(state, key.Chord)
	}
}

// heldKey is a chord that stays down. The server does not repeat it, since a
// repeat would reach whatever had the focus by then.
type heldKey struct {
	*undoer
	keyboard *keyboard
	chord    action.Chord
}

func (k *keyboard) Hold(chord action.Chord) (desktop.HeldKey, error) {
	u, err := k.display.startUndoer()
	return heldKey{u, k, chord}, err
}

func (h heldKey) Plan() (press func() error, rate desktop.RepeatRate, err error) {
	state, err := h.keyboard.read()
	if err != nil {
		return nil, rate, err
	}
	planned, err := h.keyboard.planChord(state, h.chord)
	if h.chord.Key != "" {
		planned, rate = h.display.without(repeatKeys, state.controls, planned), state.controls.repeat
	}
	return func() error { return h.hold(planned) }, rate, err
}

// modifiersOfClick plans just these modifiers, whichever are locked.
func (d *Display) modifiersOfClick(held action.Modifiers) (stroke, error) {
	if state, err := stateFrom(d.askState()); err != nil || held == 0 && state.locked&^(numLock|xproto.ModMaskLock) == 0 {
		return stroke{}, err
	}
	return (&keyboard{display: d}).planKey(desktop.Key{Chord: action.Chord{Mods: held}})
}

func (k *keyboard) planChord(state keyboardState, chord action.Chord) (stroke, error) {
	if chord.Key == "Caps_Lock" {
		state.locked &^= xproto.ModMaskLock // lifting the lock around its own key would undo the key
	}
	// Shortcuts are bound by the first layout.
	group := byte(0)
	if chord.Key == "" || chord.Types() {
		group = state.group
	}
	return k.plan(state, chord.Mods, symbolOfChord(chord), group)
}

func (k *keyboard) read() (state keyboardState, err error) {
	k.keymap, state, err = k.display.readKeyboard()
	return state, err
}

func (k *keyboard) locate(symbol symbol, group, locked byte) (position, bool) {
	if keycode, lent := k.borrowed[symbol.keysym]; lent && symbol.is(k.keymap.gives(keycode, group, locked)) {
		return position{keycode: keycode, group: group}, true
	}
	if symbol.apart {
		return position{}, false
	}
	return k.keymap.find(symbol, group, locked)
}

func (k *keyboard) plan(state keyboardState, modifiers action.Modifiers, symbol symbol, group byte) (stroke, error) {
	at := position{group: group}
	if symbol.keysym != 0 {
		var found bool
		if at, found = k.locate(symbol, group, state.locked&numLock); !found {
			return stroke{}, errors.New("the keyboard layout lacks one of the keys")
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
	planned, bits, switches, err := k.press(held, at.group)
	if err != nil {
		return stroke{}, err
	}
	// Where a pair of modifiers is set to switch the layout, the second would be
	// lost, and two keys at once turn sticky keys off. There they are locked instead.
	var toLock byte
	if sticky := state.controls.has(stickyKeys); switches || sticky && (symbol.keysym != 0 || len(held) > 1) {
		planned, toLock = stroke{}, bits
	} else if sticky {
		planned.up = append(planned.up, k.display.unlatch(bits))
	}
	if symbol.keysym != 0 {
		planned = planned.around(k.display.fakeKey(xproto.Keycode(at.keycode)))
	}
	if changed := state.locked&^numLock | toLock; changed != 0 || at.group != state.group {
		lock, restore := k.display.lock(changed, toLock, at.group), k.display.lock(changed, state.locked, state.group)
		planned = stroke{down: script{lock}, up: script{restore}}.around(planned)
	}
	return k.display.without(filterKeys, state.controls, planned), nil
}

// press holds modifiers by their keys, which sets bits unless one key switches the meaning of the next.
func (k *keyboard) press(modifiers []modifierKey, group byte) (planned stroke, bits byte, switches bool, err error) {
	for _, m := range modifiers {
		keycode, sets := k.keymap.keyOf(m, group)
		if sets == 0 {
			name := action.Chord{Mods: m.modifier}
			return stroke{}, 0, false, fmt.Errorf("the keyboard's layout and modifier map leave no key that acts as %s", name)
		}
		switches = switches || k.keymap.gives(keycode, group, bits) != k.keymap.gives(keycode, group, 0)
		planned, bits = planned.around(k.display.fakeKey(xproto.Keycode(keycode))), bits|sets
	}
	return planned, bits, switches, nil
}

// Prepare lends a keycode to a key that the layout lacks.
func (k *keyboard) Prepare(ctx context.Context, to desktop.Window, upcoming []desktop.Key) error {
	if k.keymap == nil {
		if _, err := k.read(); err != nil {
			return err
		}
	}
	if _, found := k.locate(symbolOf(upcoming[0]), 0, 0); found {
		return nil
	}
	if len(k.keymap.unused()) == 0 {
		if err := k.AwaitUnseen(ctx, to); err != nil {
			return err
		}
		if err := k.giveBack(); err != nil {
			return err
		}
	}
	if err := k.borrow(upcoming); err != nil {
		return err
	}
	return desktop.Pause(ctx, desktop.SettleTime)
}

func (k *keyboard) Unseen(key desktop.Key) {
	k.unseen = k.unseen || k.borrowed[symbolOf(key).keysym] != 0 || k.resume != nil
}

func (k *keyboard) AwaitUnseen(ctx context.Context, w desktop.Window) error {
	if !k.unseen {
		return nil
	}
	if err := k.AwaitHandled(ctx, w); err != nil {
		return fmt.Errorf("keys that need a borrowed keycode, or the input method set aside, may arrive as other text: %w", err)
	}
	k.unseen = false
	return nil
}

func (k *keyboard) Close(ctx context.Context) error {
	if k.unseen {
		_ = desktop.Pause(ctx, desktop.SettleTime) // the step has failed, and said so
	}
	err := k.giveBack()
	if k.resume != nil {
		err = errors.Join(err, k.resume())
	}
	return err
}

// borrow lends unused keycodes to as many of the missing symbols as it can, in
// order. Applications learn of a new keymap some time later, so let them catch
// up after borrow and before giveBack. Call it outside Exclusively.
func (k *keyboard) borrow(keys []desktop.Key) (err error) {
	if _, err := k.read(); err != nil {
		return err
	}
	spare := k.keymap.unused()
	if len(spare) == 0 {
		return errors.New("the keyboard layout lacks a key and has no unused one to lend")
	}
	if k.undoer == nil {
		if k.undoer, err = k.display.startUndoer(); err != nil {
			return err
		}
		k.borrowed = map[Keysym]int{}
	}
	// Looking further ahead would hold up the first character of a long text.
	const lookAhead = 500
	changes := stroke{up: k.undoer.held.up}
	var lent []Keysym
	for _, key := range keys[:min(len(keys), lookAhead)] {
		symbol := symbolOf(key)
		if _, found := k.locate(symbol, 0, 0); found || slices.Contains(lent, symbol.keysym) || len(lent) == len(spare) {
			continue
		}
		keycode := spare[len(lent)]
		k.borrowed[symbol.keysym], lent = keycode, append(lent, symbol.keysym)
		changes = changes.around(stroke{down: script{assign(keycode, symbol.keysym)}, up: script{assign(keycode, 0)}})
	}
	k.keymap = nil
	return k.undoer.hold(changes)
}

// giveBack gives back the borrowed keycodes.
func (k *keyboard) giveBack() error {
	lender := k.undoer
	k.keymap, k.borrowed, k.undoer = nil, nil, nil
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
