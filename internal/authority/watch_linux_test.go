package authority

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"
)

func TestASleeperWakesForWhatChangesItsFileAndNothingElse(t *testing.T) {
	write := func(path string) error { return os.WriteFile(path, []byte("x"), 0o600) }
	for name, c := range map[string]struct {
		file   string
		change func() error
		quiet  bool
	}{
		"written":             {file: "link/b/file", change: func() error { return write("a/b/file") }},
		"replaced":            {file: "link/b/file", change: func() error { return os.Rename("spare", "a/b/file") }},
		"made":                {file: "link/b/new", change: func() error { return write("a/b/new") }},
		"its folder made":     {file: "a/new/file", change: func() error { return os.Mkdir("a/new", 0o700) }},
		"a rename above":      {file: "a/b/new", change: func() error { return os.Rename("a", "old") }},
		"a link's end moved":  {file: "link/b/new", change: func() error { return os.Rename("a", "old") }},
		"a link replaced":     {file: "link/b/file", change: func() error { return os.Rename("spare", "link") }},
		"a neighbour above":   {file: "link/b/new", change: func() error { return errors.Join(write("a/other"), write("other")) }, quiet: true},
		"a neighbour written": {file: "link/b/new", change: func() error { return write("a/b/file") }, quiet: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := errors.Join(os.MkdirAll("a/b", 0o700), write("a/b/file"), write("spare"), os.Symlink("a/b/..", "link")); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			looks := 0
			sleep(ctx, []string{c.file}, func() bool {
				if looks++; looks == 1 {
					if err := c.change(); err != nil {
						t.Error(err)
					}
					if c.quiet {
						time.AfterFunc(200*time.Millisecond, cancel)
					}
				}
				return false
			})
			if slept := ctx.Err() != nil; looks != 2 || slept != c.quiet {
				t.Errorf("it looked %d times, and slept to the end: %t", looks, slept)
			}
		})
	}
}
