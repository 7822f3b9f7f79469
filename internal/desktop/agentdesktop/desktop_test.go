package agentdesktop

import (
	"errors"
	"image"
	"testing"
	"time"

	"guard/action"
)

func TestWhatNoCommandCarriesIsRefused(t *testing.T) {
	element := Invocation{Command: Command{Name: "click"}}.Element()
	if _, err := new(Desktop).Admit(action.Action{Op: action.Click, Element: element}); err != nil {
		t.Fatal(err)
	}
	for _, a := range []action.Action{
		{Op: action.TripleClick}, {Op: action.MiddleClick}, {Op: action.BackClick}, {Op: action.ForwardClick}, {Op: action.Shell},
		{Op: action.Click, Held: action.Shift}, {Op: action.Key, Hold: time.Second}, {Op: action.Drag, Via: &[]image.Point{{}}},
	} {
		a.Element = element
		if _, err := new(Desktop).Admit(a); !errors.Is(err, action.ErrInvalid) {
			t.Errorf("%+v gave %v", a, err)
		}
	}
}
