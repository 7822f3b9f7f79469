package authority_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/adrg/xdg"

	"guard/action"
	"guard/audit"
	"guard/internal/authority"
	"guard/internal/store"
	"guard/internal/testdesk"
	"guard/policy"
)

const (
	loose = "accept_synthetic_input = true\n[[mandate]]\nagent = 'a'\napp = 'b'\nclass = 'delete'\nuses = 1\nexpires = 2999-01-01T00:00:00Z\n"
	rule  = "[[rule]]\neffect = 'forbid'\nclass = 'send'\n"
)

var deleting = policy.Proposal{Agent: "a", Target: action.Target{App: "b"}, Classes: []action.Class{action.Delete}}

func forbidsSending(p policy.Policy) bool {
	return p.Decide(action.Action{}, action.Target{}, []action.Class{action.Send}).Reason == action.PolicyForbids
}

func TestEveryLossOfTheStoreShowsAndLoosensNothing(t *testing.T) {
	replaceBy := func(database, other string) error {
		data, err := os.ReadFile(other)
		return errors.Join(err, os.WriteFile(database, data, 0o600))
	}
	for name, lose := range map[string]func(p store.Paths, older string) error{
		"the folder renamed":   func(p store.Paths, _ string) error { return os.Rename(p.StateDir, p.StateDir+".old") },
		"the database deleted": func(p store.Paths, _ string) error { return os.Remove(p.Database) },
		"the database emptied": func(p store.Paths, _ string) error { return os.Truncate(p.Database, 0) },
		"an older copy":        func(p store.Paths, older string) error { return replaceBy(p.Database, older+"/audit.db") },
		"an older folder": func(p store.Paths, older string) error {
			return errors.Join(os.RemoveAll(p.StateDir), os.Rename(older, p.StateDir))
		},
		"a store of schema 1": func(p store.Paths, _ string) error { return replaceBy(p.Database, "../../audit/testdata/v1.db") },
		"another store": func(p store.Paths, older string) error {
			return errors.Join(testdesk.SetPolicy(older+"2", loose), replaceBy(p.Database, older+"2/audit.db"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, home, older := t.Context(), t.TempDir(), t.TempDir()+"/older"
			must(t, testdesk.SetPolicy(home, loose))
			a, paths := open(t, home)
			grant := policy.Mandate{ID: "m", Agent: "a", App: "b", Classes: deleting.Classes, Uses: 1}
			must(t, errors.Join(a.Grant(ctx, grant, time.Hour, func() error { return nil }), a.Close(), os.CopyFS(older, os.DirFS(home))))

			must(t, testdesk.SetPolicy(home, loose+rule))
			a, _ = open(t, home)
			for range 2 {
				if spent, err := a.Spend(ctx, deleting); spent == nil {
					t.Fatal("nothing was spent:", err)
				}
			}
			must(t, errors.Join(a.Halt(), a.Close(), lose(paths, older), os.MkdirAll(home, 0o700), os.WriteFile(paths.Policy, []byte(loose), 0o600)))

			a, _ = open(t, home)
			if loss, err := a.Loss(ctx); loss == nil || !loss.Noticed.IsZero() {
				t.Errorf("before the next step, got %v, %v", loss, err)
			}
			p, err := a.Policies(ctx)
			if must(t, err); !forbidsSending(p.InForce) || p.InForce.AcceptSyntheticInput || len(p.InForce.Mandates()) > 0 || !a.Halted() {
				t.Errorf("got %+v; halted: %t", p.InForce, a.Halted())
			}
			must(t, errors.Join(a.Accept(ctx, p), a.Resume(ctx, a.HaltID())))
			if p, err = a.Policies(ctx); err != nil || p.Waiting() || a.Halted() {
				t.Errorf("a person's word did not hold: %+v, %v", p, err)
			}
			if found, err := a.Find(ctx, deleting); found != nil || err != nil {
				t.Errorf("a mandate was renewed: %+v, %v", found, err)
			}
			loss, err := a.Loss(ctx)
			if loss == nil || loss.Noticed.IsZero() {
				t.Fatalf("with a new store, got %v, %v", loss, err)
			}
			must(t, a.Acknowledge(ctx, loss))
			if loss, err := a.Loss(ctx); loss != nil || err != nil {
				t.Errorf("once acknowledged, got %v, %v", loss, err)
			}
		})
	}
}

func TestEitherWitnessIsEnough(t *testing.T) {
	for _, lost := range []string{".local", ".local/state .config"} {
		user := t.TempDir()
		t.Cleanup(xdg.Reload)
		for name, value := range map[string]string{"HOME": user, "GUARD_HOME": "", "XDG_CONFIG_HOME": user + "/.config", "XDG_DATA_HOME": user + "/.local/share", "XDG_STATE_HOME": user + "/.local/state"} {
			t.Setenv(name, value)
		}
		xdg.Reload()
		a, paths := open(t, "")
		must(t, errors.Join(os.MkdirAll(filepath.Dir(paths.Policy), 0o700), os.WriteFile(paths.Policy, []byte(rule), 0o600)))
		_, err := a.Policies(t.Context())
		must(t, errors.Join(err, a.Close(), os.Remove(paths.Policy)))
		for folder := range strings.FieldsSeq(lost) {
			must(t, os.RemoveAll(filepath.Join(user, folder)))
		}
		a, _ = open(t, "")
		if p, err := a.Policies(t.Context()); err != nil || !forbidsSending(p.InForce) {
			t.Errorf("without %s, got %+v, %v", lost, p, err)
		}
	}
}

func TestProcessesThatStartAStoreTogetherSeeNoLoss(t *testing.T) {
	home, done := t.TempDir(), make(chan error)
	for range 6 {
		a, _ := open(t, home)
		go func() {
			_, err := a.Policies(t.Context())
			_, revokeErr := a.Revoke(t.Context(), func(authority.MandateStatus) bool { return true })
			_, again := a.Policies(t.Context())
			done <- errors.Join(err, revokeErr, again)
		}()
	}
	for range 6 {
		must(t, <-done)
	}
	a, _ := open(t, home)
	if loss, err := a.Loss(t.Context()); loss != nil || err != nil {
		t.Errorf("got %v, %v", loss, err)
	}
}

func TestAStoreWithNoPolicyKeepsOnlyTheOneThatItsLogNames(t *testing.T) {
	inUse, err := policy.Parse([]byte(loose))
	must(t, err)
	for text, waits := range map[string]bool{loose: false, "stop_after_denials = 0\n" + loose: true} {
		a, paths := open(t, t.TempDir())
		released, err := os.ReadFile("../../audit/testdata/v1.db")
		must(t, errors.Join(err, os.WriteFile(paths.Database, released, 0o600), os.WriteFile(paths.Policy, []byte(text), 0o600)))
		log, err := audit.Open(paths.Database)
		must(t, err)
		for _, revision := range []string{inUse.Revision, ""} {
			_, err = log.Begin(t.Context(), audit.Intent{PolicyRevision: revision})
			must(t, err)
		}
		must(t, log.Close())
		if p, err := a.Policies(t.Context()); err != nil || p.Waiting() != waits || p.InForce.AcceptSyntheticInput == waits {
			t.Errorf("got %+v, %v", p, err)
		}
	}
}

func TestDeletingTheAcceptedPolicyLoosensNothing(t *testing.T) {
	a, paths := open(t, t.TempDir())
	must(t, testdesk.SetPolicy(paths.StateDir, rule))
	db, err := store.Open(paths.Database)
	must(t, err)
	defer db.Close()
	must(t, db.Write(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM accepted_policy`)
		return errors.Join(err, os.WriteFile(paths.Policy, []byte(loose), 0o600))
	}))
	if p, err := a.Policies(t.Context()); err != nil || !forbidsSending(p.InForce) || p.InForce.AcceptSyntheticInput {
		t.Errorf("got %+v, %v", p, err)
	}
}
