package policy_test

import (
	"slices"
	"testing"

	"guard/action"
	"guard/policy"
)

func TestARuleSeesWhereTheAddressBarLeads(t *testing.T) {
	p := mustParse(t, siteRule("forbid", "bank.example")+siteRule("ordinary", "https://shop.example")+"label = 'x'")
	for address, want := range map[string]policy.Effect{
		"bank.example": policy.Refuse, `HTTP:\\www.bank.example.\a`: policy.Refuse, "a.example/?to=https://bank.example": policy.Refuse,
		"a.example": policy.Send, "which bank": policy.Send, "": policy.Prompt,
	} {
		bar := action.Target{App: "chromium", Pages: []string{"https://a.example"}, GoesTo: []string{address}}
		bar.Control = action.Control{Role: "entry", Name: "Address and search bar", Editable: true}
		if got := p.Decide(press("Return"), bar, ordinary); got.Effect != want {
			t.Errorf("%q: got %+v", address, got)
		}
	}
	if got := p.AllowedSites(); !slices.Equal(got, []string{"https://shop.example"}) {
		t.Errorf("the allowed sites are %q", got)
	}
}

func TestNoMandateCoversDataForAStranger(t *testing.T) {
	for address, want := range map[string]bool{"https://a.example/?k=v": true, "https://b.example/?k=v": false} {
		p := clickOn("chromium", "https://a.example", "Send")
		p.Agent, p.Classes, p.Target.Address = "mailer", []action.Class{action.Send}, address
		if _, covered := policy.MandateFor(p); covered != want {
			t.Errorf("%s: covered is %t", address, covered)
		}
	}
}
