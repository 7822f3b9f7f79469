package policy_test

import (
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"guard/policy"
)

const sample = `mode = "auto"
prompt_timeout = "90s"
approval_ttl = "500ms"
prompt_display = ":1"
accept_synthetic_input = true

[[rule]]
effect = "forbid"
class = "purchase"

[[rule]]
effect = "ordinary"
app = "gimp"
label = "Flatten"
`

func mustParse(t testing.TB, text string) policy.Policy {
	t.Helper()
	p, err := policy.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestParseReadsEverySetting(t *testing.T) {
	p := mustParse(t, sample)
	if p.Mode != policy.Auto || p.PromptTimeout != 90*time.Second || p.ApprovalTTL != 500*time.Millisecond || p.PromptDisplay != ":1" || !p.AcceptSyntheticInput {
		t.Errorf("got %+v", p)
	}
}

func TestSpellingsKeepTheRevision(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	if err != nil {
		t.Fatal(err)
	}
	settings, _, _ := strings.Cut(sample, "[[rule]]")
	want := mustParse(t, sample).Revision
	for name, text := range map[string]string{
		"BOM":           "\uFEFF" + sample,
		"CRLF":          strings.ReplaceAll(sample, "\n", "\r\n"),
		"UTF-16":        utf16,
		"comments":      strings.ReplaceAll(sample, "\n", " # note\n"),
		"upper case":    regexp.MustCompile(`".*"`).ReplaceAllStringFunc(sample, strings.ToUpper),
		"other units":   strings.NewReplacer("90s", "1m30s", "500ms", "0.5 s").Replace(sample),
		"pasted name":   strings.Replace(sample, "gimp", "gimp\u200b", 1),
		"repeated rule": sample + "[[rule]]\nclass = 'purchase'\neffect = 'forbid'",
		"implied class": sample + "class = 'unknown'",
		"inline, reordered": settings + `rule = [{effect = "ordinary", app = "gimp", label = "Flatten"},
			{effect = "forbid", class = "purchase"}]`,
	} {
		if got := mustParse(t, text).Revision; got != want {
			t.Errorf("%s: revision %s, want %s", name, got, want)
		}
	}
}

func TestEveryChangeOfMeaningChangesTheRevision(t *testing.T) {
	seen := map[string]string{mustParse(t, sample).Revision: "nothing"}
	for from, to := range map[string]string{
		"auto": "ask", "90s": "91s", "500ms": "1s", ":1": ":2", "true": "false",
		"forbid": "ask", "purchase": "send", "gimp": "krita", "Flatten": "Blur",
	} {
		revision := mustParse(t, strings.Replace(sample, from, to, 1)).Revision
		if other, ok := seen[revision]; ok {
			t.Errorf("changing %s gives the same revision as changing %s", from, other)
		}
		seen[revision] = from
	}
}

var brokenPolicies = map[string]string{
	"\nmode = ask":                               "line 2: not valid TOML",
	"mode = 'ask'\nmode = 'off'":                 "line 2: not valid TOML",
	"\n\n[[rule]\n":                              "line 3: not valid TOML",
	"# \xff":                                     "line 1: not valid TOML",
	"\r\nmode = 'yolo'":                          "line 2: mode is “yolo”, but must be one of off, observe, ask, auto",
	"mode = “off”":                               "line 1: not valid TOML: unexpected character U+201C",
	"mode =\u00a0'off'":                          "line 1: not valid TOML: unexpected character U+00A0",
	"[[rule]]\nlabel = 'L\xf6schen'":             "line 2: not valid TOML: the file must be saved as UTF-8",
	"mode = ''":                                  "line 1: mode is “”",
	"```toml\nmode = 'off'":                      "line 1: not valid TOML: take away the Markdown fence",
	"mode = 'off'\r# a":                          "LF or CRLF",
	"mode = []":                                  "line 1: mode must be one string",
	"[mode]":                                     "line 1: mode must be one string",
	"mdoe = 'off'":                               "line 1: unknown key “mdoe”; the nearest is mode",
	"Mode = 'off'":                               "line 1: unknown key “Mode”; the nearest is mode",
	"timeout = '1s'":                             "the nearest is prompt_timeout",
	"approval-ttl = '1s'":                        "the nearest is approval_ttl",
	"[[rules]]":                                  "line 1: unknown key “rules”; the nearest is rule",
	"prompt_timeout = 60":                        "line 1: prompt_timeout is “60”, but must be a time",
	"prompt_timeout = '0s'":                      "line 1: prompt_timeout is “0s”",
	"approval_ttl = '-1s'":                       "line 1: approval_ttl is “-1s”",
	"approval_ttl = '10001ms'":                   "line 1: approval_ttl is 10.001s, but an approval may last at most 10s",
	"prompt_display = '1'":                       "line 1: prompt_display is “1”, but must be an X display",
	"accept_synthetic_input = 'true'":            "line 1: accept_synthetic_input must be true or false",
	"\n[[mandate]]\nagent = 'a'":                 "line 2: a mandate needs one app",
	"[mandate]\nagent = 'a'":                     "line 1: start each mandate with [[mandate]]",
	"expires = 1":                                "line 1: expires belongs under a [[mandate]] line",
	"[[mandates]]":                               "the nearest is mandate",
	"log_shell_argument = true":                  "the nearest is log_shell_arguments",
	"[[mandate]]\nexpiry = 1":                    "line 2: unknown key “expiry”; the nearest is expires",
	"[[mandate]]\ncommand = 'ls'":                "the nearest is command_digest",
	"[[mandate]]\nmode = 'off'":                  "line 2: mode is not part of a mandate; move it above",
	"[[mandate]]\nclass = ['send', 'purchase']":  "line 2: class is “purchase”, but must be one of execute, delete",
	"[[mandate]]\nclass = 'ordinary'":            "line 2: class is “ordinary”",
	"[[mandate]]\nlabel = ''":                    "line 2: label is “”",
	"[[mandate]]\nexpires = '30m'":               "line 2: expires is “30m”, but must be a date and time",
	"[[mandate]]\nexpires = 2027-01-31T18:00:00": "with its offset",
	"[[mandate]]\nagent = 'a'\napp = 'b'\nclass = 'send'": "line 1: a mandate needs an end",
	"[[mandate]]\nagent = 'a'\napp = 'b'\nuses = 0":       "line 1: a mandate's uses must be from 1",
	"effect = 'forbid'":                                                "line 1: effect belongs under a [[rule]] line",
	"[rule]\neffect = 'ask'":                                           "line 1: start each rule with [[rule]]",
	"rule = ['x']":                                                     "line 1: start each rule with [[rule]]",
	"rule = [\n{effect = 'ask'}]":                                      "line 2: the rule needs an app, an origin, a class or a label",
	"\n[[rule]]\napp = 'a'":                                            "line 2: the rule needs an effect",
	"[[rule]]\neffect = 'allow'":                                       "line 2: effect is “allow”",
	"[[rule]]\nclass = 'deleet'":                                       "line 2: class is “deleet”",
	"[[rule]]\nlable = 'x'":                                            "line 2: unknown key “lable”; the nearest is label",
	"[[rule]]\nmode = 'off'":                                           "line 2: mode is not part of a rule; move it above",
	"[[mandate]]\napp = 'chrom*'":                                      "line 2: app is “chrom*”",
	"rule = [{effect='ordinary', app='/bin/a', label='b'}]":            "line 1: app is “/bin/a”",
	"[[rule]]\napp = 'https://a.org'":                                  "a site is named by the key origin",
	"[[rule]]\nlabel = []":                                             "line 2: label is an empty list",
	"[[rule]]\napp = ''":                                               "line 2: app is “”",
	"[[mandate]]\napp = ['a', 'b']":                                    "line 2: app must be one string",
	"[[rule]]\nlabel = ' '":                                            "line 2: label is “”",
	"rule = [{effect='ordinary', app='a'}]":                            "line 1: an ordinary rule needs both",
	"rule = [{effect='ordinary', label='a'}]":                          "line 1: an ordinary rule needs both",
	"rule = [{effect='ordinary', app='a', label='b', class='delete'}]": "line 1: no rule can make the class delete ordinary",
}

func TestBrokenPoliciesGiveLineAndCause(t *testing.T) {
	for text, want := range brokenPolicies {
		_, err := policy.Parse([]byte(text))
		if !errors.Is(err, policy.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(sampleMandate))
	for text := range brokenPolicies {
		f.Add([]byte(text))
	}
	located := regexp.MustCompile(`^bad policy: (line \d+: |the file is past the limit)[^\x00-\x1f]*$`)
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := policy.Parse(data)
		if err != nil {
			if !errors.Is(err, policy.ErrInvalid) || !located.MatchString(err.Error()) || !reflect.DeepEqual(p, policy.Policy{}) {
				t.Fatalf("got %+v, %q", p, err)
			}
			return
		}
		if p.Mode == "" || p.PromptTimeout <= 0 || p.ApprovalTTL <= 0 || p.ApprovalTTL > 10*time.Second || p.Revision == "" {
			t.Fatalf("accepted %+v", p)
		}
		if back := throughTheStore(t, p); back.Revision != p.Revision || len(p.Loosenings(back)) > 0 {
			t.Fatalf("%+v came back as %+v", p, back)
		}
	})
}
