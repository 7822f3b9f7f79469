package doctor

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"

	"guard/audit"
	"guard/internal/store"
	"guard/internal/wiring"
	"guard/policy"
)

func policyInForce(ctx context.Context, home *wiring.Home) (policy.Policy, []Finding) {
	var notes []Finding
	rules, err := policy.Load(home.Paths.Policy)
	for _, doubt := range Unread(home.Paths) {
		notes = append(notes, Finding{Subject: "policy file", Advisory: true, Problem: errors.New(doubt.Text), Fix: "rename or remove that file"})
	}
	for _, doubt := range Review(ctx, rules, home.Paths) {
		notes = append(notes, Finding{Subject: "policy rule", Advisory: !doubt.Sure, Problem: errors.New(doubt.Text), Fix: "correct that line of " + home.Paths.Policy})
	}
	// Asking a new store would make it accept the file. A broken one has a finding of its own.
	if _, noStore := os.Stat(home.Paths.Database); err == nil && noStore == nil {
		if policies, err := home.Authority.Policies(ctx); err == nil {
			if rules = policies.InForce; policies.Waiting() {
				notes = append(notes, Finding{Subject: "policy edit", Advisory: true, Problem: errors.New("the file is looser than the policy in force"), Fix: "run `guard policy accept`"})
			}
		}
	}
	if home.Halted() {
		notes = append(notes, Finding{Subject: "halt", Advisory: true, Problem: errors.New("guard is halted, and refuses every action"), Fix: "run `guard resume`"})
	}
	return rules, append([]Finding{
		{Subject: "policy", Detail: fmt.Sprintf("mode %s (%s)", rules.Mode, home.Paths.Policy), Problem: err, Fix: "correct that line; guard does nothing until then"},
	}, notes...)
}

func database(ctx context.Context, path string) Finding {
	return Finding{
		Subject: "store", Detail: path + " is writable and its chain is whole", Problem: checkDatabase(ctx, path),
		Fix: "make the folder and file writable and free some space; move a damaged log aside, or set GUARD_HOME to another folder",
	}
}

func checkDatabase(ctx context.Context, path string) error {
	db, err := store.Open(path)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Write(ctx, func(*sql.Tx) error { return nil }); err != nil {
		return err
	}
	log, err := audit.Open(path)
	if err != nil {
		return err
	}
	defer log.Close()
	return log.Verify(ctx)
}
