package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
	"guard/policy"
)

func siteRule(effect, origin string) string {
	return ruleText(effect, fmt.Sprintf("origin = %q", origin))
}

func TestASiteIsTheSameHoweverItIsTyped(t *testing.T) {
	for plain, spellings := range map[string][]string{
		"example.org": {"https://example.org", "HTTP://Example.ORG/", " example.org. ", "https://example.org:443", "example.org:80", "*.example.org",
			".example.org", "https://*.example.org/*", "*://*.example.org/*", "example.org:*", "ｅｘａｍｐｌｅ。org", "\u200bexample.org"},
		"xn--bcher-kva.example": {"bücher.example", "https://BÜCHER.example/", "bu\u0308cher.example"},
		"localhost:8080":        {"http://localhost:8080/", "LOCALHOST:08080"},
		"[::1]:81":              {"http://[0:0:0:0:0:0:0:1]:81"},
		"file://":               {"FILE:///", "file:"},
	} {
		want := mustParse(t, siteRule("forbid", plain)).Revision
		for _, spelling := range spellings {
			if got := mustParse(t, siteRule("forbid", spelling)); got.Revision != want {
				t.Errorf("%q is not %q", spelling, plain)
			}
		}
	}
	exact := func(origin string) string { return mustParse(t, siteRule("ordinary", origin)+"label = 'x'").Revision }
	if exact("HTTPS://Bücher.example:443/") != exact("https://xn--bcher-kva.example") {
		t.Error("an ordinary rule's origin depends on its spelling")
	}
}

func TestWhatIsNoSiteIsAnError(t *testing.T) {
	for effect, cases := range map[string]map[string]string{
		"forbid": {"": "a site such as", "*": "wildcard", "*bank*": "wildcard", "example.*": "wildcard", "https://": "a site such as",
			"example.org/admin": "no path", "me@example.org": "no path", "https:example.org": "whole site", "https:/example.org": "whole site",
			"a.org, b.org": "as a list", "htps://a.org": "misspelt", "a.org:99999": "a site such as", "127.1": "a site such as", "a..org": "a site such as"},
		"ordinary": {"": "a scheme and a host", "example.org": "a scheme and a host", "https://*.example.org": "wildcard",
			"file://": "a scheme and a host", "htps://a.org": "misspelt"},
	} {
		for origin, want := range cases {
			if _, err := policy.Parse([]byte(siteRule(effect, origin) + "label = 'x'")); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s %q: got %v, want %q", effect, origin, err, want)
			}
		}
	}
}

func TestAForbiddenSiteHoldsByEveryRoute(t *testing.T) {
	type target = action.Target
	const bank, other = "https://bank.example", "https://other.example"
	p := throughTheStore(t, mustParse(t, siteRule("forbid", "www.bank.example")+siteRule("forbid", "shop.example")+siteRule("forbid", "127.0.0.1:81")+siteRule("forbid", "file://")))
	on := func(origin string, pages ...string) target {
		return target{App: "chromium", Origin: origin, Pages: pages, Control: button("Next")}
	}
	with := func(t target, change func(*target)) target { change(&t); return t }
	link := with(on(other), func(t *target) { t.Ancestors = []action.Control{{Role: "link", Address: bank + "/a?b"}} })
	bar := with(on("", bank), func(t *target) {
		t.Control = action.Control{Role: "entry", Name: "Address and search bar", Editable: true}
	})
	chord := func(text string) action.Action {
		c, _ := action.ParseChord(text)
		return action.Action{Op: action.Key, Chord: c}
	}
	for name, c := range map[string]struct {
		action.Action
		target
		want policy.Effect
	}{
		"its page":               {click, on(bank), policy.Refuse},
		"with a last dot":        {click, on("http://bank.example.:8080"), policy.Refuse},
		"a subdomain":            {click, on("https://a.b.shop.example"), policy.Refuse},
		"a longer name":          {click, on("https://myshop.example"), policy.Send},
		"a name that goes on":    {click, on("https://shop.example.other.example"), policy.Send},
		"the port":               {click, on("http://127.0.0.1:81"), policy.Refuse},
		"another port":           {click, on("http://127.0.0.1:82"), policy.Send},
		"a frame in it":          {click, on(other, other, bank+"/pay"), policy.Refuse},
		"a page that it made":    {click, on("blob://", "blob:"+bank+"/1234"), policy.Refuse},
		"the browser's button":   {click, on("", bank), policy.Refuse},
		"that button elsewhere":  {click, on("", other), policy.Send},
		"a frame's dialog":       {click, with(on("", other), func(t *target) { t.DialogText = "An embedded page at shop.example says" }), policy.Refuse},
		"a drop on it":           {action.Action{Op: action.Drag}, target{App: "thunar", Drop: new(on(bank))}, policy.Refuse},
		"a link to it":           {click, link, policy.Refuse},
		"Return on that link":    {press("Return"), link, policy.Refuse},
		"Tab past that link":     {press("Tab"), link, policy.Send},
		"launching it":           {action.Action{Op: action.Launch, App: "firefox shop.example/a"}, target{}, policy.Refuse},
		"a command":              {action.Action{Op: action.Shell, Text: "curl 'https://bank.example/a'"}, target{App: "curl"}, policy.Refuse},
		"closing its tab":        {chord("ctrl+w"), on(bank), policy.Send},
		"typing another address": {action.Action{Op: action.Type, Text: "other"}, bar, policy.Send},
		"reloading from the bar": {press("F5"), bar, policy.Refuse},
		"entering it again":      {press("Return"), bar, policy.Refuse},
		"entering another":       {press("Return"), with(bar, func(t *target) { t.GoesTo = []string{other} }), policy.Send},
		"entering its source":    {press("Return"), with(bar, func(t *target) { t.GoesTo = []string{"view-source:" + bank} }), policy.Refuse},
		"entering a path":        {press("Return"), with(bar, func(t *target) { t.GoesTo = []string{"/etc"} }), policy.Refuse},
		"a script in the bar":    {press("Return"), with(bar, func(t *target) { t.GoesTo, t.HoldsProgram = []string{"javascript:go()"}, true }), policy.Refuse},
		"an unreadable browser":  {press("Down"), target{App: "chromium", Blind: "no tree"}, policy.Prompt},
		"an unreadable page":     {click, on("unknown origin"), policy.Prompt},
		"another program":        {click, target{App: "gimp"}, policy.Send},
	} {
		if got := p.Decide(c.Action, c.target, ordinary); got.Effect != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAControlIsRememberedForItsSiteAlone(t *testing.T) {
	here, path := clickOn("chromium", "https://a.example", "Zorblax"), filepath.Join(t.TempDir(), "policy.toml")
	h, ok := policy.HabitFor(here)
	if err := h.Write(path); !ok || err != nil || !strings.Contains(h.Terms(), "on the site “https://a.example”") {
		t.Fatalf("got %q, %t, %v", h.Terms(), ok, err)
	}
	text, _ := os.ReadFile(path)
	for rules, sentOn := range map[string]string{
		string(text): "https://a.example",
		siteRule("ordinary", "https://a.example") + "label = 'Zorblax'": "https://a.example",
		ruleText("ordinary", "app = 'chromium'\nlabel = 'Zorblax'"):     "",
	} {
		p := throughTheStore(t, mustParse(t, rules))
		for _, origin := range []string{"", "https://a.example", "http://a.example", "https://b.a.example", "https://a.example:81", "file://"} {
			if got := p.Decide(click, clickOn("chromium", origin, "Zorblax").Target, unknown); (got.Effect == policy.Send) != (origin == sentOn) {
				t.Errorf("on %q: got %+v under\n%s", origin, got, rules)
			}
		}
		if flaws := mustParse(t, rules).Flaws(); flaws != nil {
			t.Error(flaws)
		}
	}
}

func TestNarrowingAForbiddenSiteWaits(t *testing.T) {
	for edit, waits := range map[string]bool{"example.org": false, "https://mail.example.org/": false,
		"a.mail.example.org": true, "www.mail.example.org": true, "mail.example.org:81": true, "example.com": true} {
		if got := mustParse(t, siteRule("forbid", "mail.example.org")).Loosenings(mustParse(t, siteRule("forbid", edit))); (got != nil) != waits {
			t.Errorf("to %s: %q waits", edit, got)
		}
	}
}

func FuzzAForbiddenSiteForbidsItself(f *testing.F) {
	for _, seed := range []string{"example.org", "https://*.bücher.example:81/", "[::1]", "file://", "chrome://settings", "a.b%800"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, origin string) {
		p, err := policy.Parse([]byte(siteRule("forbid", origin)))
		if err != nil {
			return
		}
		// The sentence that names the rule has the site as it is kept.
		_, kept, _ := strings.Cut(p.Loosenings(mustParse(t, ""))[0], "“")
		kept, _, _ = strings.Cut(kept, "”")
		if got := p.Decide(click, action.Target{Origin: kept}, ordinary); got.Reason != action.PolicyForbids && len(kept) < 100 {
			t.Errorf("%q is kept as %q, where the decision is %+v", origin, kept, got)
		}
	})
}
