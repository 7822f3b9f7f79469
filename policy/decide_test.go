package policy_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"guard/action"
	"guard/policy"
)

var (
	click    = action.Action{Op: action.Click}
	ordinary = []action.Class{action.Ordinary}
	unknown  = []action.Class{action.Unknown}
	deletes  = []action.Class{action.Delete}
)

func press(key string) action.Action {
	return action.Action{Op: action.Key, Chord: action.Chord{Key: key}}
}

func button(name string) action.Control {
	return action.Control{Role: "push button", Name: name}
}

func TestModes(t *testing.T) {
	for _, c := range []struct {
		mode    string
		classes []action.Class
		effect  policy.Effect
		reason  action.Reason
	}{
		{"off", ordinary, policy.Refuse, action.ModeOff},
		{"off", deletes, policy.Refuse, action.ModeOff},
		{"observe", ordinary, policy.Record, ""},
		{"observe", deletes, policy.Record, ""},
		{"ask", ordinary, policy.Send, ""},
		{"ask", deletes, policy.Prompt, ""},
		{"ask", nil, policy.Prompt, ""},
		{"ask", []action.Class{action.Ordinary, action.Send}, policy.Prompt, ""},
		{"auto", ordinary, policy.Send, ""},
		{"auto", deletes, policy.Refuse, action.ApprovalNeeded},
		{"auto", unknown, policy.Refuse, action.ApprovalNeeded},
	} {
		d := mustParse(t, fmt.Sprintf("mode = %q", c.mode)).Decide(click, action.Target{}, c.classes)
		if d.Effect != c.effect || d.Reason != c.reason || d.Effect == policy.Refuse && !strings.Contains(d.Message, c.mode) {
			t.Errorf("%s, %v: got %+v", c.mode, c.classes, d)
		}
	}
	if d := (policy.Policy{}).Decide(click, action.Target{}, ordinary); d.Effect != policy.Refuse || d.Reason == "" {
		t.Errorf("the zero policy: got %+v", d)
	}
}

func TestForbidCoversEveryWayToTheControl(t *testing.T) {
	p := mustParse(t, `rule = [{effect = "forbid", app = "Mail", label = "Archive"}]`)
	archive := button("Archive…")
	for name, c := range map[string]struct {
		target action.Target
		want   policy.Effect
	}{
		"name":             {action.Target{App: "MAIL", Control: archive}, policy.Refuse},
		"description":      {action.Target{App: "mail", Control: action.Control{Description: "archive"}}, policy.Refuse},
		"enclosing button": {action.Target{App: "mail", Ancestors: []action.Control{{Role: "filler"}, archive}}, policy.Refuse},
		"clickable box":    {action.Target{App: "mail", Ancestors: []action.Control{{Name: "Archive", Clickable: true}}}, policy.Refuse},
		"shortcut":         {action.Target{App: "mail", Reaches: []action.Control{button("OK"), archive}}, policy.Refuse},
		"drop":             {action.Target{App: "thunar", Drop: &action.Target{App: "mail", Control: archive}}, policy.Refuse},
		"enclosing window": {action.Target{App: "mail", Ancestors: []action.Control{{Role: "frame", Name: "Archive"}}}, policy.Send},
		"another app":      {action.Target{App: "thunar", Control: archive}, policy.Send},
		"another label":    {action.Target{App: "mail", Control: button("Archives")}, policy.Send},
	} {
		d := p.Decide(click, c.target, ordinary)
		if d.Effect != c.want || (d.Reason == action.PolicyForbids) != (c.want == policy.Refuse) {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestForbiddenAppCannotBeLaunched(t *testing.T) {
	p := mustParse(t, `rule = [{effect = "forbid", app = "xterm"}]`)
	for app, want := range map[string]policy.Effect{
		"XTerm": policy.Refuse, "xterm.desktop": policy.Refuse, "/usr/bin/xterm -e top": policy.Refuse, "thunar": policy.Send,
	} {
		if d := p.Decide(action.Action{Op: action.Launch, App: app}, action.Target{}, ordinary); d.Effect != want {
			t.Errorf("%s: got %+v", app, d)
		}
	}
}

func TestClassRuleMatchesAnyOfTheClasses(t *testing.T) {
	p := mustParse(t, `rule = [{effect = "forbid", class = "send"}]`)
	if d := p.Decide(click, action.Target{}, []action.Class{action.Purchase, action.Send}); d.Reason != action.PolicyForbids {
		t.Errorf("purchase and send: got %+v", d)
	}
	if d := p.Decide(click, action.Target{}, deletes); d.Effect != policy.Prompt {
		t.Errorf("delete: got %+v", d)
	}
}

func TestStricterRuleWinsInAnyOrder(t *testing.T) {
	target := action.Target{App: "gimp", Control: button("Flatten")}
	for _, c := range []struct {
		mode, effects string
		effect        policy.Effect
		reason        action.Reason
	}{
		{"ask", "ordinary ask", policy.Prompt, ""},
		{"ask", "ask ordinary", policy.Prompt, ""},
		{"ask", "ordinary ask forbid", policy.Refuse, action.PolicyForbids},
		{"ask", "forbid ask ordinary", policy.Refuse, action.PolicyForbids},
		{"auto", "ordinary ask", policy.Refuse, action.ApprovalNeeded},
		{"auto", "ordinary", policy.Send, ""},
	} {
		text := fmt.Sprintf("mode = %q\n", c.mode)
		for effect := range strings.FieldsSeq(c.effects) {
			text += fmt.Sprintf("[[rule]]\neffect = %q\napp = 'gimp'\nlabel = 'Flatten'\n", effect)
		}
		if d := mustParse(t, text).Decide(click, target, unknown); d.Effect != c.effect || d.Reason != c.reason || !strings.Contains(d.Message, "gimp") {
			t.Errorf("%s, %s: got %+v", c.mode, c.effects, d)
		}
	}
}

func TestOrdinaryRuleCoversOnlyActivatingItsControl(t *testing.T) {
	p := mustParse(t, `rule = [{effect = "ordinary", app = "gimp", label = "Flatten"}]`)
	flatten := action.Target{App: "gimp", Control: button("Flatten")}
	for _, a := range []action.Action{click, {Op: action.DoubleClick}, press("Return"), press("space")} {
		if d := p.Decide(a, flatten, unknown); d.Effect != policy.Send {
			t.Errorf("%+v: got %+v", a, d)
		}
	}
	for _, a := range []action.Action{
		{Op: action.Drag}, {Op: action.RightClick}, {Op: action.Type, Text: "d"}, press("F9"),
		{Op: action.Key, Chord: action.Chord{Mods: action.Ctrl, Key: "Return"}},
		{Op: action.Click, Claim: action.Claim{Warning: "careful"}},
	} {
		if d := p.Decide(a, flatten, unknown); d.Effect != policy.Prompt {
			t.Errorf("%+v: got %+v", a, d)
		}
	}
	for name, change := range map[string]func(*action.Target){
		"blind":            func(t *action.Target) { t.Blind = "no tree" },
		"focus unsure":     func(t *action.Target) { t.FocusUnsure = true },
		"a field":          func(t *action.Target) { t.Editable = true },
		"default button":   func(t *action.Target) { t.Reaches = []action.Control{button("Go")} },
		"another app":      func(t *action.Target) { t.App = "gimp2" },
		"longer label":     func(t *action.Target) { t.Name = "Flatten all" },
		"description only": func(t *action.Target) { t.Name, t.Description = "", "Flatten" },
	} {
		target := flatten
		change(&target)
		if d := p.Decide(press("Return"), target, unknown); d.Effect != policy.Prompt {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestNoPolicySendsADestructiveClass(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
	apps, labels := rapid.SampledFrom([]string{"gimp", "mail"}), rapid.SampledFrom([]string{"Delete", "Flatten"})
	rules := rapid.Custom(func(t *rapid.T) string {
		effect := rapid.SampledFrom([]string{"ordinary", "ordinary", "ask", "forbid"}).Draw(t, "effect")
		return fmt.Sprintf("[[rule]]\neffect = %q\napp = %q\nlabel = %q\n", effect, apps.Draw(t, "app"), labels.Draw(t, "label"))
	})
	destructive := slices.DeleteFunc(action.Classes(), func(c action.Class) bool { return c == action.Unknown || c == action.Ordinary })
	rapid.Check(t, func(t *rapid.T) {
		mode := rapid.SampledFrom([]string{"ask", "auto", "observe", "off"}).Draw(t, "mode")
		p, err := policy.Parse(fmt.Appendf(nil, "mode = %q\n%s", mode, strings.Join(rapid.SliceOfN(rules, 0, 4).Draw(t, "rules"), "")))
		if err != nil {
			t.Fatal(err)
		}
		a := rapid.SampledFrom([]action.Action{click, press("Return")}).Draw(t, "action")
		a.Claim = action.Claim{Confidence: new(1.0), Harmless: true}
		target := action.Target{App: apps.Draw(t, "app"), Control: button(labels.Draw(t, "label"))}
		for _, class := range destructive {
			for _, classes := range [][]action.Class{{class}, {class, action.Unknown}, {action.Unknown, class}, {action.Ordinary, class}} {
				if d := p.Decide(a, target, classes); d.Effect == policy.Send {
					t.Fatalf("%v: got %+v", classes, d)
				}
			}
		}
	})
}
