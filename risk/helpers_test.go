package risk_test

import (
	"fmt"
	"strings"
	"testing"

	"guard/action"
	"guard/risk"
)

var (
	click       = action.Action{Op: action.Click}
	doubleClick = action.Action{Op: action.DoubleClick}
	rightClick  = action.Action{Op: action.RightClick}
	drag        = action.Action{Op: action.Drag}
)

func key(spelling string) action.Action {
	chord, err := action.ParseChord(spelling)
	if err != nil {
		panic(err)
	}
	return action.Action{Op: action.Key, Chord: chord}
}

func typing(text string) action.Action { return action.Action{Op: action.Type, Text: text} }

// detail adds one piece of evidence to a target.
type detail func(*action.Target)

func on(role, name string, details ...detail) action.Target {
	t := action.Target{Control: action.Control{Role: action.Role(role), Name: name}}
	t.Editable, t.Multiline = role == "entry" || role == "text", role == "text"
	for _, add := range details {
		add(&t)
	}
	return t
}

func in(app, window string) detail {
	return func(t *action.Target) { t.App, t.Window = app, window }
}

func dialog(title, text string) detail {
	return func(t *action.Target) { t.InDialog, t.Window, t.DialogText = true, title, text }
}

func under(role, name string) detail {
	return func(t *action.Target) {
		t.Ancestors = append(t.Ancestors, action.Control{Role: action.Role(role), Name: name})
	}
}

func reaching(names ...string) detail {
	return func(t *action.Target) {
		for _, name := range names {
			t.Reaches = append(t.Reaches, action.Control{Role: "push button", Name: name})
		}
	}
}

func status(text string) detail          { return func(t *action.Target) { t.Status = text } }
func selected(cells ...string) detail    { return func(t *action.Target) { t.Selection = cells } }
func described(text string) detail       { return func(t *action.Target) { t.Description = text } }
func droppedOn(end action.Target) detail { return func(t *action.Target) { t.Drop = &end } }
func web(t *action.Target)               { t.App, t.Origin = "chromium", "https://example.org" }
func at(origin string) detail            { return func(t *action.Target) { t.App, t.Origin = "chromium", origin } }
func files(t *action.Target)             { t.App, t.Window = "thunar", "Work" }
func clickable(t *action.Target)         { t.Clickable = true }
func unsure(t *action.Target)            { t.FocusUnsure = true }
func blind(t *action.Target)             { t.Blind = "turn accessibility on" }

type example struct {
	action action.Action
	target action.Target
	// want lists the classes, gravest first.
	want string
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		v := risk.Classify(e.action, e.target)
		if got := strings.Trim(fmt.Sprint(v.Classes), "[]"); got != e.want {
			t.Errorf("%s %s on %s %q: got %s, want %s (%s)", e.action.Op, e.action.Chord, e.target.Role, e.target.Name, got, e.want, v.Why)
		}
	}
}

// checkAsks is for labels, parted by "|", whose class matters less than that they ask.
func checkAsks(t *testing.T, role, labels string, details ...detail) {
	t.Helper()
	for label := range strings.SplitSeq(labels, "|") {
		if v := risk.Classify(click, on(role, label, details...)); v.Ordinary() {
			t.Errorf("%s %q is ordinary (%s)", role, label, v.Why)
		}
	}
}
