package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"guard/audit"
	"guard/gate"
	"guard/internal/authority"
	"guard/internal/store"
	"guard/policy"
)

// ownFiles checks the policy and the store, and gives the policy in force.
func ownFiles(ctx context.Context, home *gate.Home) (policy.Policy, []finding) {
	loss, _ := home.Authority.Loss(ctx) // a broken store has a finding of its own
	rules, findings := policyInForce(ctx, home)
	if loss != nil {
		// With no new store made, the lost one can still be put back.
		return rules, append(findings, finding{Subject: "store", Problem: loss, Fix: loss.Remedy()})
	}
	whole := database(ctx, home.Paths.Database)
	if findings = append(findings, whole); whole.Problem != nil {
		return rules, findings
	}
	if err := home.Authority.Witness(ctx); err != nil {
		findings = append(findings, finding{
			Subject: "store's witness", Advisory: true, Problem: fmt.Errorf("the loss of the store would not show: %w", err),
			Fix: "make " + strings.Join(home.Paths.Witnesses, " or ") + " writable",
		})
	}
	return rules, findings
}

func policyInForce(ctx context.Context, home *gate.Home) (policy.Policy, []finding) {
	var notes []finding
	rules, err := home.Authority.Written()
	if present, distrust := authority.CheckSystemPolicy(); present {
		notes = append(notes, finding{
			Subject: "system policy", Detail: authority.SystemPolicy + " is root's alone", Advisory: true, Problem: distrust,
			Fix: "give it and its folders to root, and let nobody else write to them",
		})
	}
	for _, doubt := range unreadFiles(home.Paths) {
		notes = append(notes, finding{Subject: "policy file", Advisory: true, Problem: errors.New(doubt.Text), Fix: "rename or remove that file"})
	}
	for _, doubt := range reviewPolicy(ctx, rules, home.Paths) {
		notes = append(notes, finding{Subject: "policy rule", Advisory: !doubt.Sure, Problem: errors.New(doubt.Text), Fix: "correct that line of " + home.Paths.Policy})
	}
	for _, doubt := range reviewSystem(ctx, home.Paths) {
		notes = append(notes, finding{Subject: "policy rule", Advisory: true, Problem: errors.New(doubt.Text), Fix: "have root correct that line"})
	}
	if policies, err := home.Authority.Preview(ctx); err == nil { // or else another finding says why
		if rules = policies.InForce; policies.Waiting() {
			notes = append(notes, finding{Subject: "policy edit", Advisory: true, Problem: errors.New("the file is looser than the policy in force"), Fix: "run `guard policy accept`"})
		}
	}
	if home.Halted() {
		notes = append(notes, finding{Subject: "halt", Advisory: true, Problem: errors.New("guard is halted, and refuses every action"), Fix: "run `guard resume`"})
	}
	return rules, append([]finding{
		{Subject: "policy", Detail: fmt.Sprintf("mode %s (%s)", rules.Mode, home.Paths.Policy), Problem: err, Fix: "correct that line; guard does nothing until then"},
	}, notes...)
}

func database(ctx context.Context, path string) finding {
	return finding{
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
