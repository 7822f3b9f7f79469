package policy_test

import (
	"strings"
	"testing"

	"guard/action"
	"guard/policy"
	"guard/risk"
)

func checked(t *testing.T, m policy.Mandate) policy.Mandate {
	t.Helper()
	m.Agent, m.Uses = "Tidy", 1
	m, err := m.Checked()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func classes(all ...action.Class) []action.Class { return all }

// clickOn is judged by the real classifier.
func clickOn(app, origin, label string) policy.Proposal {
	p := policy.Proposal{
		Agent: "tidy", Door: "agent", Action: action.Action{Op: action.Click},
		Target: action.Target{App: app, Origin: origin, Control: action.Control{Role: "push button", Name: label}},
	}
	p.Classes = risk.Classify(p.Action, p.Target).Classes
	return p
}

func command(digest string, all ...action.Class) policy.Proposal {
	return policy.Proposal{Agent: "tidy", Door: "hook", Action: action.Action{Op: action.Shell}, Target: action.Target{App: "make", CommandDigest: digest}, Classes: all}
}

func but(p policy.Proposal, change func(*policy.Proposal)) policy.Proposal {
	change(&p)
	return p
}

func TestWhatAMandateCovers(t *testing.T) {
	type proposal = policy.Proposal
	const site = "https://mail.example.org"
	deleting := checked(t, policy.Mandate{App: "Thunar", Classes: classes("Delete")})
	labelled := checked(t, policy.Mandate{App: "thunar", Classes: classes(action.Delete), Label: "Move to _Trash…"})
	sending := checked(t, policy.Mandate{App: "chromium", Origin: "HTTPS://Mail.example.org:443/", Classes: classes(action.Send)})
	everything := checked(t, policy.Mandate{App: "make", Classes: policy.Grantable()})
	making := checked(t, policy.Mandate{Command: "abc"})
	del, run := clickOn("thunar", "", "Delete"), but(clickOn("make", "", ""), func(p *proposal) { p.Classes = classes(action.Execute) })
	byMCP := func(p *proposal) { p.Door = "mcp" }
	for name, c := range map[string]struct {
		mandate  policy.Mandate
		proposal proposal
		covered  bool
	}{
		"deleting":                 {deleting, del, true},
		"deleting through MCP":     {deleting, but(del, byMCP), true},
		"another application":      {deleting, clickOn("nautilus", "", "Delete"), false},
		"another class":            {deleting, clickOn("thunar", "", "Send"), false},
		"a further class":          {deleting, clickOn("thunar", "", "Send and delete"), false},
		"another agent":            {deleting, but(del, func(p *proposal) { p.Agent = "tidy2" }), false},
		"a page in it":             {deleting, clickOn("thunar", site, "Delete"), false},
		"a remote warning":         {deleting, but(del, func(p *proposal) { p.Action.Claim.Warning = "odd" }), false},
		"a name read from pixels":  {deleting, but(del, func(p *proposal) { p.Target.FromPixels = true }), false},
		"a drop elsewhere":         {deleting, but(del, func(p *proposal) { p.Target.Drop = &action.Target{App: "chromium"} }), false},
		"no class":                 {deleting, but(del, func(p *proposal) { p.Classes = nil }), false},
		"its label":                {labelled, clickOn("thunar", "", "Move to Trash"), true},
		"another label":            {labelled, del, false},
		"its label and another":    {labelled, but(clickOn("thunar", "", "Move to Trash"), func(p *proposal) { p.Target.Reaches = []action.Control{{Name: "Delete"}} }), false},
		"sending":                  {sending, clickOn("chromium", site, "Send"), true},
		"sending a payment":        {sending, clickOn("chromium", site, "Send payment"), false},
		"another site":             {sending, clickOn("chromium", site+".evil.test", "Send"), false},
		"another port":             {sending, clickOn("chromium", site+":8443", "Send"), false},
		"another scheme":           {sending, clickOn("chromium", "http://mail.example.org", "Send"), false},
		"the browser itself":       {sending, clickOn("chromium", "", "Send"), false},
		"executing":                {everything, run, true},
		"executing through MCP":    {everything, but(run, byMCP), false},
		"a launch":                 {everything, but(run, func(p *proposal) { p.Action.Op = action.Launch }), false},
		"a permission":             {everything, clickOn("make", "", "Grant access"), false},
		"the unknown":              {everything, clickOn("make", "", "Zorblax"), false},
		"a command of that name":   {everything, command("abc", action.Execute), false},
		"its command":              {making, command("abc", action.Execute, action.Delete), true},
		"another command":          {making, command("abd", action.Execute), false},
		"its command through MCP":  {making, but(command("abc", action.Delete), byMCP), false},
		"its command, if unknown":  {making, command("abc", action.Execute, action.Unknown), false},
		"a click with that digest": {making, but(run, func(p *proposal) { p.Target.CommandDigest = "abc" }), false},
		"an empty mandate":         {policy.Mandate{}, but(command("", action.Execute), func(p *proposal) { p.Agent = "" }), false},
	} {
		if got := c.mandate.Covers(c.proposal); got != c.covered {
			t.Errorf("%s (%v): covered is %t", name, c.proposal.Classes, got)
		}
	}
}

func TestAnOfferIsMadeOnlyWhereItCanBeExact(t *testing.T) {
	offer, ok := policy.MandateFor(clickOn("chromium", "https://a.example", "Send"))
	if want := "the agent “tidy” do anything of the class send in “chromium” on the site “https://a.example”, without asking, up to 50 times"; !ok || offer.Terms() != want {
		t.Errorf("got %q, %t", offer.Terms(), ok)
	}
	for _, p := range []policy.Proposal{
		clickOn("chromium", "file://", "Send"), clickOn("chromium", "unknown origin", "Send"), clickOn("", "", "Send"),
		clickOn(strings.Repeat("a", 200), "", "Send"), clickOn("shop", "", "Buy now"), clickOn("files", "", "Cancel"), command("", action.Execute),
	} {
		if offer, ok := policy.MandateFor(p); ok {
			t.Errorf("%+v: offered %s", p.Target, offer.Terms())
		}
	}
}
