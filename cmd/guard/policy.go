package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"guard/action"
	"guard/gate"
	"guard/internal/authority"
	"guard/policy"
)

//go:embed policy.toml
var starterPolicy string

func policyInitCommand() *cobra.Command {
	cmd := command("init", "Write a policy.toml that explains the defaults")
	return withHome(cmd, func(_ context.Context, _ []string, home *gate.Home) error {
		path := home.Paths.Policy
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s exists already, and is left as it is", path)
		}
		if err != nil {
			return err
		}
		_, err = file.WriteString(starterPolicy)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		return say("Wrote %s.", path)
	})
}

func policyCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Say whether the policy is valid, and what in it waits to be accepted",
		Long: "Say whether the policy is valid, and what in it waits to be accepted.\n" +
			"With FILE, check that draft alone; nothing comes into force.",
		Args: arguments(0, 1),
	}
	return withHome(cmd, func(ctx context.Context, args []string, home *gate.Home) error {
		path, verdict := home.Paths.Policy, "The policy is valid"
		load := home.Authority.Written
		if len(args) > 0 {
			path, load = args[0], func() (policy.Policy, error) { return policy.Load(args[0]) }
		} else {
			_ = reportDoubts(strayFiles(home.Paths)) // none is sure
		}
		hasSystem, distrust := authority.CheckSystemPolicy()
		switch _, err := os.Lstat(path); {
		case errors.Is(err, fs.ErrNotExist) && len(args) > 0:
			return action.Invalid("there is no file %s", path)
		case hasSystem && len(args) == 0:
			verdict = "The policy, which starts from " + authority.SystemPolicy + ", is valid"
			if distrust != nil {
				complain(fmt.Errorf("warning: %w", distrust))
			}
		case errors.Is(err, fs.ErrNotExist):
			verdict = "There is no policy file, which means the defaults"
		}
		written, err := load()
		if err != nil {
			return err
		}
		if err := reportDoubts(reviewPolicy(ctx, written, home.Paths)); err != nil {
			return fmt.Errorf("%w: %s: %w", policy.ErrInvalid, path, err)
		}
		if len(args) == 0 {
			if err := reportDoubts(reviewSystem(ctx, home.Paths)); err != nil {
				return fmt.Errorf("%w: %w", policy.ErrInvalid, err)
			}
		}
		for _, m := range written.Mandates() {
			if m.Expires.Before(time.Now()) {
				complain(fmt.Errorf("a mandate has expired, and can be removed: it let %s", m.Terms()))
			}
		}
		if err := say("%s: mode %s, revision %s.", verdict, written.Mode, written.Revision); err != nil || len(args) > 0 {
			return err
		}
		return sayWhatWaits(ctx, home)
	})
}

// sayWhatWaits makes no store, since that would hold the user to a first draft.
func sayWhatWaits(ctx context.Context, home *gate.Home) error {
	p, err := home.Authority.Preview(ctx)
	if err != nil {
		return err
	}
	if !p.Waiting() {
		return say("It is in force.")
	}
	return say("These changes loosen it, and are not in force until `guard policy accept`:\n  %s\n"+
		"In force meanwhile: mode %s, revision %s.",
		strings.Join(p.Loosenings(), "\n  "), p.InForce.Mode, p.InForce.Revision)
}

func policyAcceptCommand() *cobra.Command {
	cmd := command("accept", "Bring a looser policy into force, once you confirm the difference in the prompt")
	return withPrompt(cmd, func(ctx context.Context, home *gate.Home, g *gate.Gate) error {
		if p, err := home.Authority.Policies(ctx); err == nil && p.Waiting() {
			if err := reportDoubts(reviewPolicy(ctx, p.Written, home.Paths)); err != nil {
				return fmt.Errorf("%w: %s: %w", policy.ErrInvalid, home.Paths.Policy, err)
			}
		}
		switch changes, err := g.Accept(ctx); {
		case err != nil:
			return err
		case len(changes) == 0:
			return say("The policy is in force already; there is nothing to accept.")
		default:
			return say("Accepted:\n  %s", strings.Join(changes, "\n  "))
		}
	})
}
