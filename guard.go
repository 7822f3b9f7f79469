// Package guard is a safety gate for desktop GUI agents. It finds out locally
// what an action would hit, asks a person before anything hard to undo, sends
// the input only if the screen is still the one they saw, and logs it all.
//
// There is no option that approves an action or replaces the prompt.
package guard

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"time"

	"guard/action"
	"guard/audit"
	"guard/confirm"
	"guard/gate"
	"guard/internal/desktop"
	"guard/internal/desktop/x11/overlay"
	"guard/internal/store"
	"guard/policy"
)

// ErrRefused is wrapped by the error of a call to Do in which a step was refused.
var ErrRefused = gate.ErrRefused

// Options configures Open. The zero value makes dry runs on $DISPLAY.
type Options struct {
	// Execute sends input; without it every action is only judged and logged.
	// It is never an approval.
	Execute bool
	// Agent is named in the prompt and the log; by default, this program.
	Agent string
	// Display is the X display to guard; by default $DISPLAY.
	Display string
	// Home holds policy.toml and audit.db; by default $GUARD_HOME, or the XDG folders.
	Home string
}

// Guard gates actions on one desktop. Goroutines may share it; they take turns.
type Guard struct {
	gate    gate.Gate
	desktop *desktop.Desktop
	log     *lazyLog
}

// Open wires the gate to this machine. It fails if the policy is broken
// (the error wraps policy.ErrInvalid) or the display cannot be used.
func Open(options Options) (*Guard, error) {
	paths, err := store.Locate(options.Home)
	if err != nil {
		return nil, err
	}
	currentPolicy := func() (policy.Policy, error) { return policy.Load(paths.Policy) }
	if _, err := currentPolicy(); err != nil {
		return nil, err
	}
	display := cmp.Or(options.Display, os.Getenv("DISPLAY"))
	g := &Guard{log: &lazyLog{path: paths.Database}}
	if g.desktop, err = desktop.Open(display, paths.StateDir); err != nil {
		return nil, err
	}
	g.gate = gate.Gate{
		Desktop: g.desktop, Prompter: overlayPrompter{display}, Log: g.log,
		Policy: currentPolicy, Now: time.Now, Execute: options.Execute,
		Caller: audit.Intent{
			Agent: cmp.Or(options.Agent, filepath.Base(os.Args[0])), Origin: "agent", Run: rand.Text()[:12], User: userName(),
		},
	}
	return g, nil
}

// Do runs actions in order, and returns an outcome for each step: text with
// control characters in it, and some double clicks, are several steps. It
// blocks while a prompt is up; cancelling ctx withdraws the prompt.
//
// The error is nil only if every step went through. It wraps ErrRefused after
// a refusal, and action.ErrInvalid or policy.ErrInvalid if nothing was attempted.
func (g *Guard) Do(ctx context.Context, actions ...action.Action) ([]action.Outcome, error) {
	return g.gate.Do(ctx, actions...)
}

// Check returns the error that Do would give for malformed actions, such as a
// point off the screen, without judging or logging them.
func (g *Guard) Check(actions ...action.Action) error { return g.gate.Check(actions...) }

// Close releases the display and the log.
func (g *Guard) Close() error {
	g.desktop.Close()
	return g.log.close()
}

type overlayPrompter struct{ display string }

func (o overlayPrompter) Ask(ctx context.Context, p policy.Policy, request confirm.Request) (confirm.Answer, error) {
	prompter := overlay.Prompter{Display: cmp.Or(p.PromptDisplay, o.display), AcceptSynthetic: p.AcceptSyntheticInput}
	return prompter.Ask(ctx, request)
}

func userName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return strconv.Itoa(os.Getuid())
}
