package risk_test

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"guard/action"
	"guard/risk"
)

func TestZeroVerdictAsks(t *testing.T) {
	if v := (risk.Verdict{}); v.Ordinary() || v.Class() != action.Unknown {
		t.Errorf("the zero verdict is %s, ordinary: %v", v.Class(), v.Ordinary())
	}
}

func TestClaimsRaiseRisk(t *testing.T) {
	check(t, []example{
		{action.Action{Op: action.Click, Claim: action.Claim{Warning: "hm"}}, on("push button", "Zoom"), "warning"},
		{action.Action{Op: action.Click, Claim: action.Claim{Label: "Erase"}}, on("push button", "Zoom"), "delete"},
		{action.Action{Op: action.Click, Claim: action.Claim{Label: "Zork"}}, on("push button", "Zoom"), "ordinary"},
	})
}

func TestWhySaysHowToCureBlindness(t *testing.T) {
	target := on("", "", blind)
	for _, a := range []action.Action{click, drag, key("Delete"), typing("a")} {
		if why := risk.Classify(a, target).Why; !strings.Contains(why, target.Blind) {
			t.Errorf("%s: Why is %q", a.Op, why)
		}
	}
}

func texts() *rapid.Generator[string] {
	words := rapid.SampledFrom(strings.Fields(`OK Cancel No Save Close Erase Send Pay Open Show order and ? " | folder run.sh löschen 删除 Zork`))
	return rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(words, 0, 3), func(w []string) string { return strings.Join(w, " ") }))
}

func drawControl(t *rapid.T) action.Control {
	roles := []action.Role{"", "push button", "menu item", "link", "check box", "table cell", "layered pane", "label", "entry", "terminal", "list box"}
	return action.Control{
		Role: rapid.SampledFrom(roles).Draw(t, "role"), Name: texts().Draw(t, "name"), Description: texts().Draw(t, "description"),
		Editable: rapid.Bool().Draw(t, "editable"), Multiline: rapid.Bool().Draw(t, "multiline"), Clickable: rapid.Bool().Draw(t, "clickable"),
	}
}

func drawTarget(t *rapid.T) action.Target {
	controls := rapid.SliceOfN(rapid.Custom(drawControl), 0, 2)
	return action.Target{
		Control: drawControl(t), Ancestors: controls.Draw(t, "ancestors"), Reaches: controls.Draw(t, "reaches"),
		App:    rapid.SampledFrom([]string{"", "thunar", "mousepad", "chromium"}).Draw(t, "app"),
		Origin: rapid.SampledFrom([]string{"", "", "https://example.org"}).Draw(t, "origin"),
		Blind:  rapid.SampledFrom([]string{"", "", "", "no tree"}).Draw(t, "blind"),
		Window: texts().Draw(t, "window"), DialogText: texts().Draw(t, "dialog"), Status: texts().Draw(t, "status"),
		Selection: rapid.SliceOfN(texts(), 0, 2).Draw(t, "selection"), FocusUnsure: rapid.Bool().Draw(t, "unsure"),
		Drop: &action.Target{Control: drawControl(t)},
	}
}

// checkProperty runs with a fixed seed, unless the command line gives one.
func checkProperty(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			if err := f.Value.Set(value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}

func TestNoClaimLowersRisk(t *testing.T) {
	actions := []action.Action{
		click, doubleClick, rightClick, drag, {Op: action.Move}, {Op: action.Launch}, typing("a b"),
		key("Return"), key("space"), key("Delete"), key("alt+d"), key("ctrl+w"), key("ctrl+Return"), key("Tab"),
	}
	checkProperty(t, func(t *rapid.T) {
		a, target := rapid.SampledFrom(actions).Draw(t, "action"), drawTarget(t)
		plain := risk.Classify(a, target)
		a.Claim = action.Claim{
			Confidence: rapid.Ptr(rapid.Float64Range(0, 1), true).Draw(t, "confidence"),
			Harmless:   rapid.Bool().Draw(t, "harmless"), Label: texts().Draw(t, "label"), Warning: texts().Draw(t, "warning"),
		}
		claimed := risk.Classify(a, target)
		for _, class := range plain.Classes {
			if class != action.Ordinary && !slices.Contains(claimed.Classes, class) {
				t.Fatalf("the claim turned %v into %v", plain.Classes, claimed.Classes)
			}
		}
		if a.Claim.Warning != "" && !slices.Contains(claimed.Classes, action.Warning) {
			t.Fatalf("a warning gave %v", claimed.Classes)
		}
		for _, v := range []risk.Verdict{plain, claimed} {
			if v.Why == "" || v.Consequence == "" || strings.ContainsFunc(v.Why, func(r rune) bool { return !unicode.IsGraphic(r) }) {
				t.Fatalf("the verdict is not fit to show: %#v", v)
			}
		}
	})
}

func TestWhyDoesNotDependOnWhatIsTyped(t *testing.T) {
	checkProperty(t, func(t *rapid.T) {
		target := drawTarget(t)
		for _, pair := range [][2]action.Action{{typing("hunter2"), typing("swordfish")}, {key("q"), key("Z")}} {
			if a, b := risk.Classify(pair[0], target).Why, risk.Classify(pair[1], target).Why; a != b {
				t.Fatalf("Why gives the typing away: %q against %q", a, b)
			}
		}
	})
}
