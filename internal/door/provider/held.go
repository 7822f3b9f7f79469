package provider

import (
	"cmp"
	"errors"
	"image"
	"slices"
	"unicode/utf8"

	"guard/action"
)

// heldDown is the keys and the button that an agent believes to be down. Nothing
// really is: a gesture is sent whole when it is complete, so the gate judges
// what it amounts to, and no refusal or crash can leave anything pressed.
type heldDown struct {
	mods action.Modifiers
	// idle is set while the modifiers have been part of no gesture.
	idle bool
	// path is where the pointer has been with the button down; nil if that is up.
	path []image.Point
	// pathMods were held at some time along path.
	pathMods action.Modifiers
	// warning came with a press, and goes with the gesture that it began.
	warning string
}

func (h *heldDown) holds() bool { return h.mods != 0 || h.path != nil }

// unsent reports whether something is down that has had no effect yet.
func (h *heldDown) unsent() bool { return h.path != nil || h.idle }

// resolve gives what a step sends, given what is held. A step that only changes that sends nothing.
func (h *heldDown) resolve(s step) (inputs []action.Action, err error) {
	switch s.kind {
	case keyDown:
		inputs, err = h.pressKey(s.inputs[0])
	case keyUp:
		inputs = h.releaseKey(s.inputs[0].Chord)
	case buttonDown:
		return h.pressButton(s.inputs[0])
	case buttonUp:
		inputs, err = h.releaseButton(s.inputs[0])
	default:
		inputs, err = h.modify(s.inputs)
	}
	if h.warning != "" {
		if at := slices.IndexFunc(inputs, func(a action.Action) bool { return a.Op != action.Move }); at >= 0 {
			inputs[at].Claim.Warning, h.warning = h.warning, ""
		}
	}
	return inputs, err
}

// pressKey sends any other key than a modifier at once, and once.
func (h *heldDown) pressKey(press action.Action) ([]action.Action, error) {
	if press.Chord.Key != "" {
		return h.modify([]action.Action{press})
	}
	h.idle = h.path == nil && (h.idle || h.mods == 0)
	h.mods |= press.Chord.Mods
	h.pathMods |= h.mods
	return nil, nil
}

// releaseKey sends modifiers that were held for nothing else as a tap, which may open a menu.
func (h *heldDown) releaseKey(key action.Chord) (inputs []action.Action) {
	mods := key.Mods
	if key.Types() { // "A" reads as shift+a, but releasing it leaves shift as it was
		mods = 0
	}
	if h.idle && h.mods&mods != 0 {
		inputs, h.idle = []action.Action{pressing(h.mods, "")}, false
	}
	h.mods &^= mods
	return inputs
}

// pressButton only moves the pointer to the place.
func (h *heldDown) pressButton(move action.Action) ([]action.Action, error) {
	if h.path != nil {
		return nil, errors.New("the mouse button is already down")
	}
	h.path, h.pathMods, h.idle = []image.Point{move.At}, h.mods|move.Held, false
	move.Held = 0
	return []action.Action{move}, nil
}

func (h *heldDown) releaseButton(move action.Action) ([]action.Action, error) {
	if h.path == nil {
		return nil, errors.New("the mouse button is not down; a press lasts only within one guard process, and until a refusal")
	}
	path := slices.Compact(append(h.path, move.At))
	gesture := action.Action{Op: action.Click, At: move.At}
	if len(path) > 1 {
		gesture = dragging(path)
	}
	gesture.Held, h.path = h.pathMods|move.Held, nil
	return []action.Action{gesture}, nil
}

// modify adds the held modifiers to each input.
func (h *heldDown) modify(inputs []action.Action) (modified []action.Action, err error) {
	for _, a := range inputs {
		switch {
		case a.Op == action.Move && h.path != nil:
			h.path, h.pathMods = append(h.path, a.At), h.pathMods|a.Held
			err = cmp.Or(err, dragging(h.path).Validate())
			continue
		case h.path != nil:
			return nil, errors.New("only moves and modifiers can come between pressing the mouse button and releasing it")
		case a.Op == action.Move || h.mods == 0:
			modified = append(modified, a)
			continue
		case a.Op == action.Type:
			if a, err = asKey(a); err != nil {
				return nil, err
			}
		}
		h.idle = false
		if a.Op == action.Key {
			a.Chord.Mods |= h.mods
		} else {
			a.Held |= h.mods
		}
		modified = append(modified, a)
	}
	return modified, err
}

// asKey takes one character only: a text sent as shortcuts would be spelt out in the log.
func asKey(typed action.Action) (action.Action, error) {
	if steps := typed.Steps(); len(steps) == 1 && steps[0].Op == action.Key {
		return steps[0], nil
	}
	chord, err := action.ParseChord(typed.Text)
	if err != nil || utf8.RuneCountInString(typed.Text) != 1 {
		return typed, errors.New("only one character can be typed while a modifier is down; release it first")
	}
	return action.Action{Op: action.Key, Chord: chord}, nil
}
