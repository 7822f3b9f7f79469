package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/user"
	"strconv"
	"time"

	"guard/audit"
	"guard/gate"
	"guard/internal/authority"
	"guard/internal/kept"
	"guard/internal/places"
	"guard/internal/store"
	"guard/policy"
)

// Home is guard's files on this machine.
type Home struct {
	Authority *authority.Authority
	Paths     store.Paths
	Places    *places.Map
	log       lazyLog
}

// OpenHome finds the files, in dir if that is not empty, and fails if the policy is broken.
func OpenHome(dir string) (*Home, error) {
	h, err := LocateHome(dir)
	if err != nil {
		return nil, err
	}
	_, err = policy.Load(h.Paths.Policy)
	return h, err
}

// LocateHome is Open for what has to work under a broken policy too. It touches no file.
func LocateHome(dir string) (*Home, error) {
	paths, err := store.Locate(dir)
	if err != nil {
		return nil, err
	}
	h := &Home{Paths: paths, Places: places.New(paths), log: lazyLog{path: paths.Database}, Authority: authority.New(paths)}
	h.log.policy = h.Policy
	return h, nil
}

// Policy gives the policy in force now: the file's, less any loosening that waits to be accepted.
func (h *Home) Policy() (policy.Policy, error) {
	policies, err := h.Authority.Policies(context.Background())
	if err != nil {
		return policy.Policy{}, err
	}
	return policies.InForce, nil
}

// Identity is who a gate acts for.
type Identity struct {
	Agent string
	// Run groups the actions of several processes; empty makes a new run.
	Run string
	// Origin is "agent" if empty. It and Sandbox are as in audit.Intent.
	Origin, Sandbox string
	Execute         bool
}

// NewRun makes a name for a run.
func NewRun() string { return rand.Text()[:12] }

// Gate puts a desktop behind the policy and the log.
func (h *Home) Gate(desktop gate.Desktop, prompter gate.Prompter, caller Identity) *gate.Gate {
	if caller.Run == "" {
		caller.Run = NewRun()
	}
	g := &gate.Gate{
		Desktop: desktop, Prompter: prompter, Log: &h.log, Places: h.Places, Kept: kept.Open(h.Paths.StateDir), Policy: h.Policy, Now: time.Now, Execute: caller.Execute,
		Caller: audit.Intent{Agent: caller.Agent, Origin: cmp.Or(caller.Origin, "agent"), Sandbox: caller.Sandbox, Run: caller.Run, User: userName()},
	}
	return g.Share(h.Authority)
}

// Close releases the database.
func (h *Home) Close() error { return errors.Join(h.log.close(), h.Authority.Close()) }

func userName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return strconv.Itoa(os.Getuid())
}
