package safetext_test

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"guard/internal/safetext"
)

// In the wanted texts, ~ stands for what is dropped.
func expectRedacted(t *testing.T, redact func(string) string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := strings.ReplaceAll(redact(text), safetext.Dropped, "~"); got != want {
			t.Errorf("%s\n became %s\n   want %s", text, got, want)
		}
	}
}

func TestANameLosesItsAddressesPrivateParts(t *testing.T) {
	expectRedacted(t, safetext.RedactName, map[string]string{
		"reset.html?token=abc - Chromium":                   "reset.html?~ - Chromium",
		"127.0.0.1:8000/reset?abc — Mozilla Firefox":        "127.0.0.1:8000/reset?~ — Mozilla Firefox",
		"example.org/find?q=my rash - it itches - Chromium": "example.org/find?~ - Chromium",
		"localhost:3000#abc":                                "localhost:3000#~",
		"intranet/reset?code=abc":                           "intranet/reset?~",
		"my page.html?abc":                                  "my page.html?~",
		"example.org/my page?code=abc":                      "example.org/my page?~",
		"https://example.org/a#access=abc":                  "https://example.org/a#~",
		"[::1]:80/a;jsessionid=abc":                         "[::1]:80/a;~",
		"otpauth://totp/me?secret=abc":                      "otpauth://totp/me?~",
		"ftp://me:p@ss@example.org/a - Thunar":              "ftp://~@example.org/a - Thunar",
		"me:abc@example.org/a":                              "~@example.org/a",
		"data:text/plain,abc def - Chromium":                "data:text/plain,~ - Chromium",
		"Your password: hunter2":                            "Your password: ~",
	})
}

func TestAKeyIsDroppedWithNoSeparatorInItsName(t *testing.T) {
	expectRedacted(t, safetext.Redact, map[string]string{
		"tool --accesskey hunter2":  "tool --accesskey ~",
		"tool --sessionKey hunter2": "tool --sessionKey ~",
		"licensekey = hunter2":      "licensekey = ~",
	})
}

func TestACommandLosesItsSecrets(t *testing.T) {
	expectRedacted(t, safetext.Redact, map[string]string{
		"curl -s example.org/a?k=abc -o out.txt":                 "curl -s example.org/a?~ -o out.txt",
		`curl "https://example.org/?k=a b" 'x.org/?k=c' | wc`:    `curl "https://example.org/?~" 'x.org/?~' | wc`,
		`curl -H "Authorization: Bearer abc" -u me:abc x.org`:    `curl -H "Authorization: ~" -u me:~ x.org`,
		`curl -d '{"api_key": "abc", "n": 1}' x.org`:             `curl -d '{"api_key": ~, "n": 1}' x.org`,
		"PGPASSWORD=abc AWS_SECRET_ACCESS_KEY='a b' psql":        "PGPASSWORD=~ AWS_SECRET_ACCESS_KEY=~ psql",
		"login --password abc --token=abc --no-pass --fast":      "login --password ~ --token=~ --no-pass --fast",
		"mysql -u root -pabc shop; sshpass -p abc ssh x":         "mysql -u root -p~ shop; sshpass -p ~ ssh x",
		"psql pg://me:p@ss/w+d@db/shop pg://me:1a/b@db":          "psql pg://~@db/shop pg://~@db",
		"send Basic bWU6YWJj now":                                "send Basic ~ now",
		"echo xoxb-1234567-7654321-abcdef sk-proj-aB3dE-fG7hi":   "echo ~ ~",
		"git clone https://me:abc@example.org/r.git":             "git clone https://~@example.org/r.git",
		"echo ghp_" + strings.Repeat("a", 36) + " >f":            "echo ~ >f",
		"echo AKIA" + strings.Repeat("EXAMPLE", 2) + "00":        "echo ~",
		"use eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln now":       "use ~ now",
		"x.org/reset/0f8fad5b-d9cb-469f-a165-70867728950e/done":  "x.org/reset/~/done",
		"x.org/hooks/k3Jx9QmZ2vLp8RtW5nYb/send":                  "x.org/hooks/~/send",
		"it closes “a.html?q=my rash - Chromium”, which is open": "it closes “a.html?~ - Chromium”, which is open",
		"echo '-----BEGIN EC PRIVATE KEY-----↵abc↵' >k":          "echo '-----BEGIN EC PRIVATE KEY-----~' >k",
	})
}

func TestEverydayTextIsLeftAlone(t *testing.T) {
	for text := range strings.SplitSeq(`Permanently delete “notes.txt”? This cannot be undone.
Delete notes.txt?
Learning C# and F# - Chromium
#general | issue#12 | notes#1.txt
what?.txt
mailto:ann@example.org, ann@example.org at 12:30
Enter your password: it is needed to unlock
the class secret: “id_ed25519” holds credentials
Basic settings, Visual Basic 6.0, Basic (free), Basic 2024 plan
/home/ann/sk-learn-tutorial-notes, hf_transformers_examples, npm_package_version, ASIA_PACIFIC_SALES_2024.xlsx, pypi-publish-workflow.yml, SG.Annual.Report.pdf
https://example.org:8443/@ann, http://[::1]/@ann, https://example.org/a:b/@ann
IMG_20240131_123456.jpg, Screenshot_2024-01-31_12-30-45.png, PXL_20240131_123456789.MP.jpg
QuarterlyReport2024Final.docx, XtAppSetWarningMsgHandler.3.gz, libKF5ConfigWidgets.so, AbstractSingletonProxyFactoryBean.java, libQt5WebEngineWidgets.so.5
Rechtsschutzversicherungsgesellschaften.pdf, Geschwindigkeitsbeschraenkung, internationalization
numpy-1.26.4-cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64.whl
Show.S01E02_1080p_x264_h265_DDP5.mkv, sk-translation-notes.po, task-management-overview
d41d8cd98f00b204e9800998ecf8427e.jpg, /tmp/0f8fad5b-d9cb-469f-a165-70867728950e.png
/home/ann/src/XMLHttpRequestUpload/node_modules/react-dom2/TestShellLogsArguments1234567890/001
Invoice20240131000123, 2024-01-31T18:00:00Z, DSC00012-DSC00019_panorama, README_FIRST_PLEASE
revision bd54a595abc1b9ffc29276275ee77883, and the command's digest is 5552731aadc97e5df74ba7335b79702b
sent under the mandate p0123456789ab (use 1 of 50), run GS4TQ7ZK2M3X
git push -u origin main; ls; make test; sort -u keys.txt`, "\n") {
		expectRedacted(t, safetext.RedactName, map[string]string{text: text})
	}
}

func TestRandomTokensAreDropped(t *testing.T) {
	const enough = 16
	tries := 10000
	if testing.Short() {
		tries = 1500
	}
	for name, encode := range map[string]func([]byte) string{
		"hex": hex.EncodeToString, "base32": base32.StdEncoding.EncodeToString,
		"base64": base64.StdEncoding.EncodeToString, "base64url": base64.RawURLEncoding.EncodeToString,
	} {
		for _, size := range []int{16, 32} {
			missed, source := 0, rand.NewChaCha8([32]byte{})
			for range tries {
				secret := make([]byte, size)
				_, _ = source.Read(secret)
				token := strings.TrimRight(encode(secret), "=")
				if left := strings.ReplaceAll(safetext.Redact(token), safetext.Dropped, ""); len(token)-len(left) < enough {
					missed++
				}
			}
			if t.Logf("%s of %d bytes: %d of %d missed", name, size, missed, tries); missed > map[int]int{16: tries / 50, 32: tries / 500}[size] {
				t.Errorf("%s of %d bytes: too many missed", name, size)
			}
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add(`curl "a.org/?k=\" “x`)
	f.Add("me:pw@host;a=b#c data:,x --token 'y")
	f.Fuzz(func(t *testing.T, text string) {
		text = safetext.Line(text, 1000)
		if same := safetext.MapQuotations(text, func(s string) string { return s }); same != text {
			t.Errorf("%q became %q", text, same)
		}
		const secret = "\u2603"
		got := safetext.RedactName(strings.ReplaceAll(text, secret, "") + " example.org/?k=" + secret)
		if !utf8.ValidString(got) || strings.Contains(got, secret) {
			t.Errorf("%q became %q", text, got)
		}
	})
}
