package policy_test

import (
	"strings"
	"testing"

	"guard/action"
	"guard/policy"
)

func TestAForbidRuleHoldsHoweverItIsWritten(t *testing.T) {
	for _, c := range []struct{ condition, hits, spares string }{
		{`label = "Del*"`, "Delete|Del*|Delete all", "Undelete"},
		{`label = "*delete*"`, "Undelete|Delete all", "Remove"},
		{`label = "Del?te"`, "Delete", "Deletes"},
		{`label = "Del%"`, "Delete", "Undelete"},
		{`label = "^Delete.*$"`, "Delete all", "Undelete"},
		{`label = "/[Dd]elete/i"`, "Delete", "Remove"},
		{`label = "(Cut|Delete)"`, "Cut|Delete", "Copy"},
		{`label = "Cut|delete"`, "Cut|Delete", "Copy"},
		{`label = "Cut, Delete"`, "Cut|Delete|Cut, Delete", "Copy"},
		{`label = "Delete or Remove"`, "Delete|Remove|Delete or Remove", "Copy|or"},
		{`label = "Delete / Remove"`, "Delete|Remove|Delete / Remove", "Copy"},
		{`label = "Cut/Delete/Move to Trash"`, "Cut|Delete|Move to Trash", "Move"},
		{`label = "Cut, Erase, OR 'Del*'"`, "Cut|Erase|Delete all", "Copy"},
		{`label = 'On\/Off'`, "On/Off", "On|Off"},
		{`label = "Page 1/2"`, "Page 1/2", "2"},
		{`label = ["Cut", "Del*"]`, "Cut|Delete", "Copy"},
		{`label = "“Delete”"`, "Delete", "Cut"},
		{`label = " ~Delete... "`, "Delete", "Cut"},
		{`label = "Save && Close"`, "Save & Close", "Save"},
		{`label = "Yes, Delete"`, "Yes, delete", "Yes|Delete"},
		{`label = "Save, then close"`, "Save, then close", "Save"},
		{`label = 'Smith\, John'`, "Smith, John", "John"},
		{`label = 'Name \*'`, "Name *", "Name of file"},
		{`label = "[Draft] Reply?"`, "[Draft] Reply?", "d Reply"},
		{`app = "gimp, thunar"`, "gimp|thunar", "mousepad"},
		{`app = "gimp or thunar"`, "gimp|thunar", "or"},
		{`app = ["gimp", "Thunar"]`, "gimp-2.10|thunar", "gimpshop"},
		{`app = "chrom*"`, "chromium|chrome", "firefox"},
		{`app = "/usr/bin/thunar"`, "thunar", "bin"},
		{`app = "org.gnome.Nautilus.desktop"`, "nautilus", "gnome"},
		{`app = "firefox"`, "firefox-esr|firefox-bin|.firefox-wrapped", "firefoxy"},
		{`app = "libreoffice"`, "soffice.bin|lowriter", "office"},
		{`app = "Google Chrome"`, "chrome|google-chrome-stable", "chromium"},
		{`app = "python3"`, "python3.11", "python2|python31"},
	} {
		p := mustParse(t, ruleText("forbid", c.condition))
		for names, forbidden := range map[string]bool{c.hits: true, c.spares: false} {
			for name := range strings.SplitSeq(names, "|") {
				d := throughTheStore(t, p).Decide(click, action.Target{App: name, Control: button(name)}, ordinary)
				if (d.Reason == action.PolicyForbids) != forbidden {
					t.Errorf("%s on %q: got %+v", c.condition, name, d)
				}
			}
		}
		if flaws := p.Flaws(); flaws != nil {
			t.Errorf("%s: %v", c.condition, flaws)
		}
	}
}

func TestWhatCanNeverApplyIsNamedWithItsLine(t *testing.T) {
	exempt := func(app, label string) string { return ruleText("ordinary", "app = "+app+"\nlabel = "+label) }
	terms := func(from, to string) string { return strings.Replace(sampleMandate, from, to, 1) }
	for text, want := range map[string]string{
		exempt("'gimp'", "'Sharp*'"):                                                             "line 4: the label “Sharp*” is a pattern",
		exempt("'gimp'", "'Blur, Sharpen'"):                                                      "line 4: the label “Blur, Sharpen” reads as a list",
		exempt("'gimp, krita'", "'Blur'"):                                                        "line 3: the app “gimp, krita” is several programs",
		exempt("'gimp.desktop'", "'Blur'"):                                                       "such as “gimp”",
		exempt("'gimp'", "'Delete'"):                                                             "line 4: the label “Delete” is of the class delete",
		ruleText("ask", "label = '^(Cut'"):                                                       "line 3: the label “^(Cut” is a broken regular expression",
		terms("uses", "label = 'Del*'\nuses"):                                                    "line 5: the label “Del*” is a pattern",
		terms("uses", "label = 'Buy now'\nuses"):                                                 "of the class purchase, which a person must approve",
		terms(`"delete", "send"]`, "'send']\nlabel='Erase'"):                                     "of the class delete, so the mandate must list that",
		terms("uses", "origin = 'htps://a.org'\nuses"):                                           "misspelt scheme",
		terms("uses", "origin = 'http://a.org,b.org'\nuses"):                                     "one whole host",
		ruleText("ask", "app = 'thunar'") + sampleMandate:                                        "line 4: the ask rule for app “thunar” beats the mandate",
		"[[mandate]]\nagent = 'a'\ncommand_digest = 'make test'\nexpires = 2027-01-31T18:00:00Z": "hexadecimal digits",
		exempt("['gimp', 'krita']", `['Name \*', 'Yes, blur', 'Blur?', 'Blur or sharpen']`):      "",
		ruleText("forbid", "class = 'send'") + sampleMandate:                                     "",
	} {
		flaws := mustParse(t, text).Flaws()
		if len(flaws) != min(len(want), 1) || want != "" && !strings.Contains(flaws[0].Error(), want) {
			t.Errorf("%q: got %v, want %s", text, flaws, want)
		}
	}
}

// The stored form is that of a release without patterns.
func TestAnAcceptedRuleNeverComesToAllowMore(t *testing.T) {
	accepted, err := policy.Decode([]byte(`{"settings":{"Mode":"ask"},"rules":[["ordinary","gimp","","sharp*"],["ordinary","gimp, krita","","blur"]]}`))
	if err != nil {
		t.Fatal(err)
	}
	file := mustParse(t, ruleText("ordinary", "app = 'gimp'\nlabel = 'Sharp*'")+ruleText("ordinary", "app = 'gimp, krita'\nlabel = 'Blur'"))
	escaped := mustParse(t, ruleText("ordinary", "app = 'gimp'\nlabel = 'Sharp\\*'")+ruleText("ordinary", "app = 'gimp, krita'\nlabel = 'Blur'"))
	for _, p := range []policy.Policy{accepted, file, escaped} {
		for label, want := range map[string]policy.Effect{"Sharp*": policy.Send, "Sharpen": policy.Prompt, "Blur": policy.Prompt} {
			if d := p.Decide(click, action.Target{App: "gimp", Control: button(label)}, unknown); d.Effect != want || p.Revision != accepted.Revision {
				t.Errorf("%s: got %+v at revision %s", label, d, p.Revision)
			}
		}
	}
}

func TestWideningALabelAppliesAtOnceAndNarrowingItWaits(t *testing.T) {
	narrow, wide := mustParse(t, ruleText("forbid", "label = 'Delete'")), mustParse(t, ruleText("forbid", "label = 'Del*'"))
	if widened, narrowed := narrow.Loosenings(wide), wide.Loosenings(narrow); len(widened) != 0 || len(narrowed) != 1 {
		t.Errorf("widening waits for %q, and narrowing for %q", widened, narrowed)
	}
}

func TestListsAreBounded(t *testing.T) {
	many := "[" + strings.Repeat("'a',", 65) + "]"
	if _, err := policy.Parse([]byte(ruleText("ask", "app = "+many+"\nlabel = "+many))); err == nil || !strings.Contains(err.Error(), "limit of 4096 rules") {
		t.Errorf("got %v", err)
	}
}
