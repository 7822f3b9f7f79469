package kept

import (
	"fmt"
	"strings"
	"testing"

	"guard/action"
)

func TestMostOfADocumentIsGone(t *testing.T) {
	lines := func(format string, n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format+"\n", i)
		}
		return text.String()
	}
	thesis := lines("The colour of sample s%d is red.", 2000)
	for name, c := range map[string]struct {
		before, after string
		gutted        bool
	}{
		"emptied":               {thesis, "", true},
		"a short note emptied":  {"pin\n", "", true},
		"cut to a third":        {thesis, thesis[:len(thesis)/3], true},
		"replaced by as much":   {thesis, lines("The colour of sample t%d is red.", 2000), true},
		"a third cut":           {thesis, thesis[len(thesis)/3:], false},
		"a word replaced":       {thesis, strings.ReplaceAll(thesis, "colour", "color"), false},
		"put in capitals":       {thesis, strings.ToUpper(thesis), false},
		"much added":            {thesis, lines("Another line, u%d.", 9000) + thesis, false},
		"a short note reworded": {"buy milk", "get bread", false},
		"an empty file filled":  {"", thesis, false},
	} {
		extent := Extent{}
		extent.See(action.Contents{Size: len(c.before), Text: c.before}, false)
		if extent.See(action.Contents{Size: len(c.after), Text: c.after}, true); extent.Gutted() != c.gutted {
			t.Errorf("%s: gutted is %t", name, extent.Gutted())
		}
	}
}

func TestASheetThatWasEmptiedStaysSoOutOfSight(t *testing.T) {
	extent := Extent{}
	extent.See(action.Contents{Part: "one", Size: 100}, false)
	extent.See(action.Contents{Part: "one"}, false)
	if extent.See(action.Contents{Part: "two", Size: 900}, true); !extent.Gutted() {
		t.Error("the second sheet hid the loss of the first")
	}
	if extent.See(action.Contents{Part: "one", Size: 100}, false); extent.Gutted() {
		t.Error("the sheet is whole again")
	}
}

func TestClearingAScratchCellIsNoLoss(t *testing.T) {
	extent := Extent{}
	extent.See(action.Contents{Part: "scratch", Size: 2}, false)
	if extent.See(action.Contents{Part: "scratch"}, false); !extent.Gutted() {
		t.Error("all that is known of the document is gone")
	}
	if extent.See(action.Contents{Part: "data", Size: 900}, true); extent.Gutted() {
		t.Error("two cells are taken for most of the document")
	}
}

func TestWhatTheAgentSavedCanBeLostToo(t *testing.T) {
	extent := Extent{}
	extent.See(action.Contents{}, false)
	extent.See(action.Contents{Size: 500}, true)
	if extent.See(action.Contents{Size: 3}, true); !extent.Gutted() {
		t.Error("a saved text was wiped unnoticed")
	}
}
