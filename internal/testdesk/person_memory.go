package testdesk

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"guard/internal/authority"
	"guard/internal/store"
	"guard/policy"
)

// ForgetPrompts stands in for waiting until the denials in guard's home are no longer recent.
func ForgetPrompts(home string) error {
	return os.RemoveAll(filepath.Join(home, authority.PromptsName))
}

// SetPolicy writes a policy into guard's home, and stands in for the person
// who accepts it, though with no row in the log. It is for tests that are not about accepting one.
func SetPolicy(home, text string) error {
	paths, err := store.Locate(home)
	if err != nil {
		return err
	}
	draft := paths.Policy + ".draft"
	if err := errors.Join(os.MkdirAll(home, 0o700), os.WriteFile(draft, []byte(text), 0o600), os.Rename(draft, paths.Policy)); err != nil {
		return err
	}
	db := store.At(paths.Database)
	defer db.Close()
	a := authority.New(paths, db)
	shown, err := a.Policies(context.Background())
	if errors.Is(err, policy.ErrInvalid) {
		return nil // the test wants a broken one
	} else if err != nil || !shown.Waiting() {
		return err
	}
	return a.Accept(context.Background(), shown)
}
