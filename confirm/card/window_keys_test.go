//go:build cgo && (darwin || portable)

package card

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"guard/confirm"
)

func TestAltAIsBothKeysPressedHereAndStillDown(t *testing.T) {
	alt := &fyne.KeyEvent{Name: desktop.KeyAltLeft, Physical: fyne.HardwareKey{ScanCode: 64}}
	a := &fyne.KeyEvent{Name: fyne.KeyA, Physical: fyne.HardwareKey{ScanCode: 38}}
	for name, test := range map[string]struct {
		sawAlt    bool
		modifiers fyne.KeyModifier
		want      bool
	}{
		"the chord":                   {true, fyne.KeyModifierAlt, true},
		"Alt held from before":        {false, fyne.KeyModifierAlt, false},
		"Alt released under a grab":   {true, 0, false},
		"a chord with more modifiers": {true, fyne.KeyModifierAlt | fyne.KeyModifierControl, false},
	} {
		held := keys{}
		if test.sawAlt {
			held.press(alt, fyne.KeyModifierAlt)
		}
		if gesture, ok := held.press(a, test.modifiers); (ok && gesture == confirm.KeyAltA) != test.want {
			t.Errorf("%s: got %v, %v", name, gesture, ok)
		}
	}
}
