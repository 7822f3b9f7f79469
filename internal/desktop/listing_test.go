package desktop

import (
	"image"
	"slices"
	"strings"
	"testing"

	"guard/action"
)

func TestAListingIsBoundedAndSaysWhatItLeavesOut(t *testing.T) {
	list := func(count int, e Element) Listing {
		e.Bounds = image.Rect(0, 0, 10, 20)
		var l Listing
		(&lister{Listing: &l}).addAll(slices.Repeat([]*Element{&e}, count))
		return l
	}
	buttons := list(1000, Element{Control: action.Control{Role: "push button", Name: "OK"}})
	text := buttons.Text(func(p image.Point) image.Point { return p.Mul(2) })
	if strings.Count(text, "(10, 20) button \"OK\"\n") != 400 || !strings.HasSuffix(text, "600 more controls are left out.\n") {
		t.Errorf("the text ends %q", text[len(text)-100:])
	}

	long := strings.Repeat("é", 5000)
	fields := list(10, Element{Control: action.Control{Role: "text", Name: long, Editable: true}, Focusable: true, Value: long})
	if first := fields.Controls[0]; len([]rune(first.Name)) != 200 || len([]rune(first.Value)) != 4000 || !slices.Contains(first.States, "truncated") {
		t.Errorf("a name of %d bytes, a value of %d, and the states %v", len(first.Name), len(first.Value), first.States)
	}
	if len(fields.Controls) != 7 || fields.Omitted != 3 {
		t.Errorf("%d fields are listed and %d left out", len(fields.Controls), fields.Omitted)
	}
}
