package desktop

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"guard/action"
	"guard/gate"
	"guard/screenstate"
)

// launchScene implements gate.Scene for starting a program.
type launchScene struct {
	desktop *Desktop
	program program
	files   []action.File
}

func (d *Desktop) lookAtLaunch(a action.Action) (gate.Scene, error) {
	p, err := findProgram(a.App)
	s := &launchScene{desktop: d, program: p}
	if err == nil && p.entry == "" {
		s.files = p.files()
	}
	return s, err
}

func (s *launchScene) Target() action.Target {
	t := s.program.target()
	t.Files = s.files
	return t
}

func (s *launchScene) SecondClick() bool { return false }

// Capture binds the program's file, since there is no window yet.
func (s *launchScene) Capture(context.Context) (screenstate.State, error) {
	file, err := os.Stat(s.program.path)
	if err != nil {
		return screenstate.State{}, err
	}
	_, hash, err := s.desktop.screen()
	return screenstate.State{Target: fmt.Sprint(s.program.path, file.Size(), file.ModTime()), Screen: hash}, err
}

func (s *launchScene) Send(ctx context.Context, approved *screenstate.State, commit func() error) (action.Delivery, error) {
	return s.desktop.betweenTouches(ctx, func() (action.Delivery, error) { return s.start(ctx, approved, commit) })
}

func (s *launchScene) start(ctx context.Context, approved *screenstate.State, commit func() error) (action.Delivery, error) {
	if approved != nil {
		if err := s.awaitRepaint(ctx, *approved); err != nil {
			return action.NotDelivered, err
		}
	}
	if err := s.desktop.seat.Check(); err != nil {
		return action.NotDelivered, err
	}
	if err := commit(); err != nil {
		return action.NotDelivered, err
	}
	// An installed application starts as it would from a menu; a command line may name files here.
	var home string
	if s.program.target().Installed {
		if info, err := os.Stat(os.Getenv("HOME")); err == nil && info.IsDir() {
			home = os.Getenv("HOME")
		}
	}
	// With a session of its own and no streams of ours, it outlives guard and holds up no caller.
	process := exec.Cmd{
		Path: s.program.path, Args: s.program.arguments,
		Dir: home,
		Env: append(os.Environ(), s.desktop.display.Environment()...), SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := process.Start(); err != nil {
		return action.NotDelivered, fmt.Errorf("cannot launch: %w", err)
	}
	go func() { _ = process.Wait() }() // only to reap it
	return action.DeliveredUnverified, nil
}

func (s *launchScene) awaitRepaint(ctx context.Context, approved screenstate.State) error {
	var change error
	_, err := Poll(ctx, repaintPatience, 2*pollInterval, func() (bool, error) {
		now, err := s.Capture(ctx)
		change = screenstate.Compare(approved, now)
		return change == nil, err
	})
	return cmp.Or(err, change)
}
