package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
	"guard/policy"
	"guard/risk"
)

// judged is a step in "sketch", as the real classifier has it.
func judged(a action.Action, t action.Target) policy.Proposal {
	if t.App == "" {
		t.App = "sketch"
	}
	return policy.Proposal{Agent: "tidy", Door: "agent", Action: a, Target: t, Classes: risk.Classify(a, t).Classes}
}

func TestAMandateForTheUnknownCoversOnlyWhatIsNotDescribed(t *testing.T) {
	type target = action.Target
	m := checked(t, policy.Mandate{App: "sketch", Classes: classes(action.Unknown, action.Delete)})
	treeless := target{App: "sketch", Blind: "no tree", Undescribed: action.WholeProgram}
	canvas := target{App: "sketch", Control: action.Control{Role: "drawing area"}}
	with := func(t target, change func(*target)) target { change(&t); return t }
	reads := func(label string) target {
		return with(treeless, func(t *target) { t.Name, t.FromPixels = label, true })
	}
	typing, drag := action.Action{Op: action.Type, Text: "x"}, action.Action{Op: action.Drag}
	for name, c := range map[string]struct {
		proposal policy.Proposal
		covered  bool
	}{
		"a program with no tree":      {judged(click, treeless), true},
		"typing there, after Tab":     {judged(typing, with(treeless, func(t *target) { t.FocusUnsure = true })), true},
		"a canvas":                    {judged(click, canvas), true},
		"a stroke on it":              {judged(drag, with(canvas, func(t *target) { t.Drop = &canvas })), true},
		"a harmless name in pixels":   {judged(click, reads("Pencil")), true},
		"a risky name in pixels":      {judged(click, reads("Delete")), false},
		"a name that OCR failed on":   {judged(click, with(treeless, func(t *target) { t.LabelUnread = true })), false},
		"a key that deletes":          {judged(press("shift+Delete"), treeless), false},
		"an unrecognised label":       {clickOn("sketch", "", "Zorblax"), false},
		"an unsure focus":             {judged(typing, with(canvas, func(t *target) { t.FocusUnsure = true })), false},
		"a process that is not known": {judged(click, target{Blind: "the window's process cannot be told"}), false},
		"a drop on a control":         {judged(drag, with(canvas, func(t *target) { t.Drop = new(clickOn("sketch", "", "Zorblax").Target) })), false},
		"a drop in another program":   {judged(drag, with(canvas, func(t *target) { t.Drop = new(with(canvas, func(t *target) { t.App = "other" })) })), false},
		"a page's canvas":             {judged(click, with(canvas, func(t *target) { t.Origin = "https://a.example" })), false},
		"a warning":                   {judged(action.Action{Op: action.Click, Claim: action.Claim{Warning: "odd"}}, treeless), false},
	} {
		if got := m.Covers(c.proposal); got != c.covered {
			t.Errorf("%s (%v): covered is %t", name, c.proposal.Classes, got)
		}
		if offer, ok := policy.MandateFor(c.proposal); ok != c.covered {
			t.Errorf("%s: offered is %t: %s", name, ok, offer.Terms())
		}
	}
}

func TestSomeKindsOfProgramGetNoMandateForTheUnknown(t *testing.T) {
	for _, app := range []string{"xterm", "Firefox-ESR", "thunar", "remmina", "keepassxc"} {
		p := judged(click, action.Target{App: app, Blind: "no tree", Undescribed: action.WholeProgram})
		p.Classes = unknown
		stored := policy.Mandate{Agent: "tidy", App: strings.ToLower(app), Classes: unknown, Uses: 1}
		_, granting := stored.Checked()
		_, offered := policy.MandateFor(p)
		_, parsing := policy.Parse(fmt.Appendf(nil, "[[mandate]]\nagent = 'tidy'\napp = %q\nclass = 'unknown'\nexpires = 2030-01-01T00:00:00Z", app))
		if stored.Covers(p) || offered || granting == nil || parsing == nil || !strings.Contains(parsing.Error(), "which is a") {
			t.Errorf("%s: covers %t, offered %t, granting %v, parsing %v", app, stored.Covers(p), offered, granting, parsing)
		}
	}
}

func TestWhichControlsCanBeRemembered(t *testing.T) {
	odd := clickOn("sketch", "", "Zorblax")
	inDialog := func(label string) policy.Proposal {
		return judged(click, action.Target{Control: action.Control{Role: "push button", Name: label}, InDialog: true, DialogText: "Frobnicate?"})
	}
	if _, ok := policy.HabitFor(odd); !ok {
		t.Error("an unrecognised button is not offered")
	}
	for name, p := range map[string]policy.Proposal{
		"a risky one":      clickOn("sketch", "", "Delete"),
		"one with no name": clickOn("sketch", "", ""),
		"a local page's":   clickOn("chromium", "file://", "Zorblax"),
		"a dialog's OK":    inDialog("OK"),
		"a dialog's Yes":   inDialog("Yes"),
		"a dialog's next":  inDialog("Continue"),
		"from pixels":      but(odd, func(p *policy.Proposal) { p.Target.FromPixels = true }),
		"with a key held":  but(odd, func(p *policy.Proposal) { p.Action.Held = action.Shift }),
		"a row":            but(odd, func(p *policy.Proposal) { p.Target.Role = "table cell" }),
	} {
		if h, ok := policy.HabitFor(p); ok {
			t.Errorf("%s: offered to let %s", name, h.Terms())
		}
	}
}

func TestARememberedLabelStaysText(t *testing.T) {
	const before = "# mine\r\nmode = 'ask' # no final line end"
	for _, label := range []string{"Zorblax", "Zor*", `Zor, Blax`, `"Zor"`, `it's \ zor`, "zor'\n[[rule]]\neffect = 'ask'", "Зорблакс (1|2)"} {
		path, p := filepath.Join(t.TempDir(), "policy.toml"), but(clickOn("sketch", "", label), func(p *policy.Proposal) { p.Classes = unknown })
		h, _ := policy.HabitFor(p)
		if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		err := h.Write(path)
		text, _ := os.ReadFile(path)
		got := mustParse(t, string(text))
		if err != nil || !strings.HasPrefix(string(text), before) || got.Decide(click, p.Target, unknown).Effect != policy.Send ||
			got.Decide(click, clickOn("sketch", "", "Zorb").Target, unknown).Effect != policy.Prompt || len(got.Flaws()) > 0 {
			t.Errorf("%q: %v, %v, in\n%s", label, err, got.Flaws(), text)
		}
	}
}

func TestNothingIsRememberedInAFileThatItWouldBreak(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.toml")
	h, _ := policy.HabitFor(clickOn("sketch", "", "Zorblax"))
	if !h.CanWrite(path) {
		t.Error("a missing file cannot be written")
	}
	const broken = "mode = '"
	if err := os.WriteFile(path, []byte(broken), 0o600); err != nil {
		t.Fatal(err)
	}
	err := h.Write(path)
	if text, _ := os.ReadFile(path); h.CanWrite(path) || err == nil || string(text) != broken {
		t.Errorf("got %v, and %q", err, text)
	}
}
