package authority

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"guard/action"
	"guard/internal/places"
	"guard/internal/store"
)

const haltName = "halted"

// Halt refuses every action from now on, and ends those under way. The flag is
// a file of its own, so that it can be set whatever else is broken.
func (a *Authority) Halt() error {
	if err := os.MkdirAll(a.paths.StateDir, 0o700); err != nil {
		return fmt.Errorf("cannot halt: %w", err)
	}
	flag, err := os.OpenFile(a.file(haltName), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		if a.Halted() {
			return nil
		}
		return fmt.Errorf("cannot halt: %w", err)
	}
	defer flag.Close()
	// The halt holds already. The rest tells it from the last one and carries it over a power cut, if the disk allows.
	_, _ = flag.WriteString(rand.Text())
	_ = errors.Join(flag.Sync(), store.SyncFolder(a.paths.StateDir))
	a.witnessHalt()
	return nil
}

// witnessHalt repeats the flag where the loss of the state folder does not lift it.
func (a *Authority) witnessHalt() {
	for _, flag := range a.haltFlags()[1:] {
		_ = errors.Join(os.MkdirAll(filepath.Dir(flag), 0o700), os.WriteFile(flag, nil, 0o600)) // the first flag holds without it
	}
}

// haltFlags lists the state folder's flag, and then the witnesses'. Any one of them halts.
func (a *Authority) haltFlags() []string {
	flags := []string{a.file(haltName)}
	for _, folder := range a.paths.Witnesses {
		flags = append(flags, filepath.Join(folder, haltName))
	}
	return flags
}

// Halted reports whether the halt flag is set.
func (a *Authority) Halted() bool {
	return slices.ContainsFunc(a.haltFlags(), places.Exists)
}

// HaltID names the halt that holds, for Resume.
func (a *Authority) HaltID() string {
	name, _ := os.ReadFile(a.file(haltName))
	return string(name)
}

// CheckSameHalt gives a Refusal if guard has been halted since HaltID gave haltID.
func (a *Authority) CheckSameHalt(haltID string) error {
	if a.Halted() && a.HaltID() != haltID {
		return action.Refuse(action.Halted, "guard was halted meanwhile")
	}
	return nil
}

// Resume lifts the halt that a person was asked about, and no later one.
func (a *Authority) Resume(ctx context.Context, haltID string) error {
	// What began before the halt stays ended, even if it has yet to notice.
	err := a.write(ctx, func(*sql.Tx) error { return a.signal(func(s *signals) { s.Resumed = a.newEvent() }) })
	if err != nil {
		return err
	}
	// Under the lock, so that Witness cannot repeat the flag meanwhile. The one that is watched goes last.
	return a.write(ctx, func(*sql.Tx) error {
		if err := a.CheckSameHalt(haltID); err != nil {
			return err
		}
		for _, flag := range slices.Backward(a.haltFlags()) {
			if err := os.Remove(flag); err != nil && places.Exists(flag) {
				return err
			}
		}
		return a.signal(func(s *signals) { s.Policy = rand.Text() }) // wakes a watcher if only a witness held the halt
	})
}
