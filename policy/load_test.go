//go:build unix

package policy_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/policy"
)

func TestMissingFileGivesTheDefaults(t *testing.T) {
	p, err := policy.Load(filepath.Join(t.TempDir(), "guard", "policy.toml"))
	if err != nil || p.Mode != policy.Ask || p.PromptTimeout != time.Minute || p.ApprovalTTL != 10*time.Second || p.AcceptSyntheticInput {
		t.Errorf("got %+v, %v", p, err)
	}
	if want := mustParse(t, `mode = "ask"`).Revision; p.Revision != want {
		t.Errorf("revision %s, but the same policy written out has %s", p.Revision, want)
	}
}

func TestLoadFollowsALink(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "policy.toml")
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "real"), []byte(sample), 0o600), os.Symlink("real", link)); err != nil {
		t.Fatal(err)
	}
	if p, err := policy.Load(link); err != nil || p.Revision != mustParse(t, sample).Revision {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestTroubleNeverGivesTheDefaults(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := errors.Join(
		os.WriteFile(in("broken"), []byte("\nmode = 'yolo'"), 0o600),
		os.WriteFile(in("huge"), []byte(strings.Repeat("#\n", 1<<20)), 0o600),
		os.Symlink("gone", in("dangling")),
		os.Symlink("loop", in("loop")),
		os.Mkdir(in("folder"), 0o700),
		syscall.Mkfifo(in("pipe"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"broken":                     "line 2: mode",
		"broken/policy.toml":         "not a directory",
		"huge":                       "past the limit of 64 KiB",
		"dangling":                   "link to gone",
		"dangling/guard/policy.toml": "link to gone",
		"loop":                       "too many levels",
		"folder":                     "not a regular file",
		"pipe":                       "not a regular file",
	} {
		p, err := policy.Load(in(name))
		if p.Mode != "" || !errors.Is(err, policy.ErrInvalid) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), in(name)) {
			t.Errorf("%s: got %+v, %v; want the path and %q", name, p, err, want)
		}
	}
}
