package main

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"guard/audit"
	"guard/gate"
	"guard/internal/authority"
	"guard/internal/store"
	"guard/policy"
)

// checkHome checks the policy and the store, and gives the policy in force.
func checkHome(ctx context.Context, home *gate.Home) (policy.Policy, []finding) {
	loss, _ := home.Authority.Loss(ctx) // a broken store has a finding of its own
	rules, findings := checkPolicy(ctx, home)
	if loss != nil {
		// With no new store made, the lost one can still be put back.
		return rules, append(findings, finding{subject: "store", problem: loss, fix: loss.Remedy()})
	}
	damage := checkDatabase(ctx, home.Paths.Database)
	findings = append(findings, finding{
		subject: "store", detail: home.Paths.Database + " is writable and its chain is whole", problem: damage,
		fix: "make the folder and file writable and free some space; move a damaged log aside, or set GUARD_HOME to another folder",
	})
	if damage != nil {
		return rules, findings
	}
	if err := home.Authority.Witness(ctx); err != nil {
		findings = append(findings, warning("store's witness", "the loss of the store would not show: "+err.Error(),
			"make "+strings.Join(home.Paths.Witnesses, " or ")+" writable"))
	}
	return rules, findings
}

// checkPolicy also gives the policy in force.
func checkPolicy(ctx context.Context, home *gate.Home) (policy.Policy, []finding) {
	rules, unreadable := home.Authority.Written()
	var notes []finding
	if present, distrust := authority.CheckSystemPolicy(); present {
		notes = append(notes, finding{
			subject: "system policy", detail: authority.SystemPolicy + " is root's alone", advisory: true, problem: distrust,
			fix: "give it and its folders to root, and let nobody else write to them",
		})
	}
	for _, d := range strayFiles(home.Paths) {
		notes = append(notes, warning("policy file", d.text, "rename or remove that file"))
	}
	for _, d := range reviewPolicy(ctx, rules, home.Paths) {
		note := warning("policy rule", d.text, "correct that line of "+home.Paths.Policy)
		note.advisory = !d.sure
		notes = append(notes, note)
	}
	for _, d := range reviewSystem(ctx, home.Paths) {
		notes = append(notes, warning("policy rule", d.text, "have root correct that line"))
	}
	if policies, err := home.Authority.Preview(ctx); err == nil { // or else another finding says why
		rules = policies.InForce
		if policies.Waiting() {
			notes = append(notes, warning("policy edit", "the file is looser than the policy in force", "run `guard policy accept`"))
		}
	}
	if home.Halted() {
		notes = append(notes, warning("halt", "guard is halted, and refuses every action", "run `guard resume`"))
	}
	return rules, slices.Insert(notes, 0, finding{
		subject: "policy", detail: fmt.Sprintf("mode %s (%s)", rules.Mode, home.Paths.Policy), problem: unreadable,
		fix: "correct that line; guard does nothing until then",
	})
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
