package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"guard/internal/safetext"
)

// means are what this machine offers against sockets.
type means struct {
	// landlock is the kernel's version of it, or 0.
	landlock int
	// pasta is that program, where a network namespace must stand in for Landlock.
	pasta  string
	limits limits
}

func meansOf(landlock int) means {
	m := means{landlock: landlock, limits: usualLimits()}
	if landlock < landlockScopes {
		m.pasta, _ = exec.LookPath("pasta") // without it the check from inside refuses
	}
	return m
}

func availableMeans() means {
	version, _ := ll.LandlockGetABIVersion()
	return meansOf(max(version, 0))
}

// Start runs the command in the sandbox, once it has seen from inside that the
// real display is out of reach. The context bounds the start alone.
func Start(ctx context.Context, spec Spec) (*Process, error) {
	return availableMeans().start(ctx, spec)
}

// Check makes a sandbox, runs nothing in it, and says what it is made of.
func Check(ctx context.Context, display string) (string, error) {
	m := availableMeans()
	spec := Spec{Display: display}
	view, err := newLayout(spec, "/", "")
	if err != nil {
		return "", err
	}
	p, err := m.enter(ctx, spec, view, nil)
	if err != nil {
		return "", err
	}
	p.Wait()
	if m.pasta != "" {
		return "bubblewrap, with a network namespace and pasta", nil
	}
	return fmt.Sprintf("bubblewrap, with Landlock version %d", m.landlock), nil
}

func (m means) start(ctx context.Context, spec Spec) (*Process, error) {
	var screens terminals
	var sandbox *Process
	var view *layout
	inside := spec
	err := screens.standIn(&inside)
	if err == nil {
		sandbox, view, err = m.confine(ctx, inside)
	}
	if err != nil {
		screens.close()
		return nil, err
	}
	p := &Process{group: sandbox.group, kill: sandbox.kill, resize: screens.resize, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		excess := m.limits.watch(sandbox, view)
		if excess != nil {
			sandbox.Stop()
		}
		p.status = sandbox.Wait()
		if screens.close(); excess != nil && spec.Stderr != nil {
			fmt.Fprintln(spec.Stderr, "guard: the agent was ended:", excess)
		}
	}()
	return p, nil
}

func (m means) confine(ctx context.Context, spec Spec) (*Process, *layout, error) {
	dir, program, err := spec.locate()
	if err != nil {
		return nil, nil, err
	}
	const attempts = 5
	for attempt := 1; ; attempt++ {
		view, err := newLayout(spec, dir, program)
		if err != nil {
			return nil, nil, err
		}
		env, unset, err := environment(spec, view)
		if err != nil {
			return nil, nil, err
		}
		if spec.Stderr != nil && attempt == 1 {
			for _, notice := range slices.Concat(view.notices, unset) {
				fmt.Fprintln(spec.Stderr, "guard:", safetext.Line(notice, 1000))
			}
		}
		// Sockets and cookies come and go, and bubblewrap cannot cover one that has just gone.
		if p, err := m.enter(ctx, spec, view, env); err == nil || attempt == attempts || !view.outdated() {
			return p, view, err
		}
	}
}

func (m means) enter(ctx context.Context, spec Spec, view *layout, env []string) (*Process, error) {
	shared := slices.Collect(maps.Values(spec.Share))
	o := order{Landlock: m.landlock, Sockets: slices.Concat(shared, view.namedSockets)}
	for _, display := range []string{spec.Display, spec.PromptDisplay} {
		endpoints, err := displayEndpoints(display)
		if err != nil {
			return nil, err
		}
		o.Forbidden = append(o.Forbidden, slices.DeleteFunc(endpoints, func(e endpoint) bool { return slices.Contains(shared, e.Address) })...)
	}
	listener, canary, err := listenAsCanary()
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	o.Forbidden = append(o.Forbidden, canary)
	if m.landlock < landlockPathSockets {
		if err := view.coverSockets(); err != nil {
			return nil, err
		}
	}
	b, err := m.startBubblewrap(spec, view)
	if err != nil {
		return nil, err
	}
	defer b.close()
	release := reserve(o.Forbidden)
	go func() { b.Wait(); release() }()
	if m.pasta != "" {
		err = connectNetwork(ctx, m.pasta, b.Process)
	}
	if err == nil {
		_, err = instruct(ctx, b.channel, o, env)
	}
	if err == nil {
		return b.Process, nil
	}
	b.Stop()
	if _, explained := errors.AsType[*UnavailableError](err); explained {
		return nil, err
	}
	if complaint, _ := io.ReadAll(b.complaints); len(complaint) > 0 || errors.Is(err, errStageEnded) {
		return nil, diagnose(string(complaint))
	}
	return nil, err
}
