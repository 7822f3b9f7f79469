package authority_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/internal/authority"
	"guard/internal/store"
	"guard/policy"
)

func open(t *testing.T, home string) (*authority.Authority, store.Paths) {
	t.Helper()
	paths, err := store.Locate(home)
	must(t, err)
	a := authority.New(paths, store.At(paths.Database))
	t.Cleanup(func() { must(t, a.Close()) })
	return a, paths
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const spenderHome = "GUARD_TEST_SPENDER_HOME"

func TestProcessesNeverShareAUse(t *testing.T) {
	const uses = 40
	deletion := policy.Proposal{Agent: "a", Target: action.Target{App: "b"}, Classes: []action.Class{action.Delete}}
	if home := os.Getenv(spenderHome); home != "" {
		for a, _ := open(t, home); ; {
			spent, err := a.Spend(t.Context(), deletion)
			if must(t, err); spent == nil {
				return
			}
			fmt.Printf("<%d>", spent.Used)
		}
	}
	home := t.TempDir()
	a, _ := open(t, home)
	must(t, a.Grant(t.Context(), policy.Mandate{ID: "m", Agent: "a", App: "b", Classes: deletion.Classes, Uses: uses}, time.Hour, func() error { return nil }))
	printed := make(chan string)
	for range 4 {
		go func() {
			spender := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			spender.Env = append(os.Environ(), spenderHome+"="+home)
			out, err := spender.CombinedOutput()
			printed <- fmt.Sprintf("%s (%v)", out, err == nil)
		}()
	}
	all := <-printed + <-printed + <-printed + <-printed
	for n := 1; n <= uses; n++ {
		if strings.Count(all, fmt.Sprintf("<%d>", n)) != 1 || strings.Count(all, "<") != uses || strings.Contains(all, "(false)") {
			t.Fatalf("the uses went as %s", all)
		}
	}
}

func TestADamagedRecordOfThePolicyAcceptsNothing(t *testing.T) {
	a, paths := open(t, t.TempDir())
	db, err := store.Open(paths.Database)
	must(t, err)
	defer db.Close()
	must(t, db.Write(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO accepted_policy VALUES (1, '{"sett')`)
		return err
	}))
	_, err = a.Policies(t.Context())
	if refusal, ok := errors.AsType[*action.Refusal](err); !ok || refusal.Reason != action.AuditUnavailable {
		t.Errorf("got %v", err)
	}
}

func TestAHaltIsNoticedOnceTheWatchHasStoppedPolling(t *testing.T) {
	for name, before := range map[string]func(home string){
		"in its folder":        func(string) {},
		"below a renamed one":  func(home string) { _ = os.Rename(filepath.Dir(home), filepath.Dir(home)+".old") },
		"in a replaced folder": func(home string) { _ = os.Rename(home, home+".old") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, paths := open(t, t.TempDir()+"/above/home")
			must(t, os.MkdirAll(paths.StateDir, 0o700))
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			time.AfterFunc(1500*time.Millisecond, func() { before(paths.StateDir) })
			halted := make(chan error)
			time.AfterFunc(1700*time.Millisecond, func() { halted <- a.Halt() })
			defer func() { must(t, <-halted) }() // it is still writing when the watch notices
			a.Watch(ctx, func() {
				if a.Halted() {
					cancel()
				}
			})
			if !errors.Is(ctx.Err(), context.Canceled) {
				t.Error("the halt was not noticed")
			}
		})
	}
}
