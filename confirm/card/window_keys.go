//go:build cgo && (darwin || portable)

package card

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"github.com/go-gl/glfw/v3.3/glfw"

	"guard/action"
	"guard/confirm"
)

// keys holds, by scan code, those that went down in this window and are still
// down. An Alt from before the window had the focus is not among them, so a
// chord that was being held counts for nothing.
type keys map[int]fyne.KeyName

func (k keys) release(key *fyne.KeyEvent) { delete(k, key.Physical.ScanCode) }

// press takes a fresh press; Fyne does not report auto-repeat as one.
func (k keys) press(key *fyne.KeyEvent, modifiers fyne.KeyModifier) (confirm.Gesture, bool) {
	// The modifiers tell of an Alt whose release went to another program's grab.
	afterAlt := modifiers == fyne.KeyModifierAlt && k.hasAlt()
	k[key.Physical.ScanCode] = key.Name
	switch {
	case key.Name == fyne.KeyEscape:
		return confirm.KeyEscape, true
	case !afterAlt:
		return 0, false
	case isLetter(key, fyne.KeyA, glfw.KeyA):
		return confirm.KeyAltA, true
	case isLetter(key, fyne.KeyC, glfw.KeyC):
		return confirm.KeyAltC, true
	case isLetter(key, fyne.KeyS, glfw.KeyS):
		return confirm.KeyAltS, true
	case isLetter(key, fyne.KeyM, glfw.KeyM):
		return confirm.KeyAltM, true
	case isLetter(key, fyne.KeyR, glfw.KeyR):
		return confirm.KeyAltR, true
	default:
		return 0, false
	}
}

// isChord goes by Fyne's names for keys, nearly all of which ParseChord reads.
func isChord(key *fyne.KeyEvent, modifiers fyne.KeyModifier, chord action.Chord) bool {
	var wanted fyne.KeyModifier
	for ours, theirs := range map[action.Modifiers]fyne.KeyModifier{
		action.Shift: fyne.KeyModifierShift, action.Ctrl: fyne.KeyModifierControl, action.Alt: fyne.KeyModifierAlt,
		action.Super | action.Cmd: fyne.KeyModifierSuper,
	} {
		if chord.Mods&ours != 0 {
			wanted |= theirs
		}
	}
	pressed, err := action.ParseChord(string(key.Name))
	return err == nil && chord.Key != "" && pressed.Key == chord.Key && modifiers == wanted
}

func (k keys) hasAlt() bool {
	for _, key := range k {
		if key == desktop.KeyAltLeft || key == desktop.KeyAltRight {
			return true
		}
	}
	return false
}

// isLetter goes by the layout, or by where a US keyboard has the letter if the layout is not Latin.
func isLetter(key *fyne.KeyEvent, letter fyne.KeyName, place glfw.Key) bool {
	return key.Name == letter || key.Name == fyne.KeyUnknown && key.Physical.ScanCode == glfw.GetKeyScancode(place)
}
