package agentdesktop

import (
	"strings"
	"testing"

	"guard/action"
	"guard/risk"
)

// findingIn looks at the last of the deepest nodes.
func findingIn(app string, tree node) finding {
	return findingOf(window{App: app}, tree.find(func(*node) bool { return true }))
}

func TestRolesKeepTheirRisk(t *testing.T) {
	field, enter := node{Role: "textfield", Name: "Body", Bounds: box{Height: 300}}, action.Action{Op: action.Key, Chord: action.Chord{Key: "Return"}}
	click, inside := action.Action{Op: action.Click}, func(role string, child node) node { return node{Role: role, Children: []node{child}} }
	for _, c := range []struct {
		app    string
		tree   node
		action action.Action
		want   action.Class
	}{
		{"TextEdit", field, enter, action.Ordinary},
		{"Terminal", field, enter, action.Execute},
		{"Notes", node{Role: "button", Name: "Save"}, click, action.Ordinary},
		{"Notes", inside("webarea", node{Role: "button", Name: "Save"}), click, action.Unknown},
		{"Dock", node{Role: "dockitem", Name: "Notes"}, click, action.Unknown},
	} {
		if got := risk.Classify(c.action, findingIn(c.app, c.tree).target); got.Class() != c.want {
			t.Errorf("%+v in %s: got %s (%s), want %s", c.tree, c.app, got.Class(), got.Why, c.want)
		}
	}
}

func TestClickIsJudgedWithItsFallbacks(t *testing.T) {
	row := node{Role: "row", Name: "Groceries"}
	withButton := node{Role: "row", Name: "Groceries", Children: []node{{Role: "button", Name: "Delete"}}}
	for _, c := range []struct {
		app  string
		row  node
		want action.Class
	}{
		{"Notes", row, action.Ordinary}, {"Finder", row, action.Unknown}, {"Notes", withButton, action.Delete},
		{"Transmit", node{Role: "row", Name: "nightly.sh"}, action.Unknown},
	} {
		seen := findingOf(window{App: c.app}, []*node{&c.row})
		seen.allowForFallbacks()
		if got := risk.Classify(action.Action{Op: action.Click}, seen.target); got.Class() != c.want {
			t.Errorf("%+v in %s: got %s, want %s", c.row, c.app, got.Class(), c.want)
		}
	}
}

func TestFieldContentsAreNeverLabels(t *testing.T) {
	field := node{Role: "textfield", Name: "hunter2", Description: "hunter2", Value: "hunter2"}
	target := findingIn("Notes", node{Role: "sheet", Children: []node{{Role: "statictext", Value: "Rename"}, field}}).target
	if target.DialogText != "Rename" || strings.Contains(target.Name+target.Description, "hunter2") {
		t.Errorf("got %+v", target)
	}
}
