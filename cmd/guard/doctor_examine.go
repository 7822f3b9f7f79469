package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"guard/internal/desktop/atspi"
	"guard/internal/desktop/x11"
	"guard/internal/door/skill"
	"guard/internal/host"
	"guard/internal/sandbox"
	"guard/internal/session"
	"guard/policy"
)

// finding is the result of one check.
type finding struct {
	Subject string
	// Detail describes what was found, when Problem is nil.
	Detail  string
	Problem error
	Fix     string
	// Advisory is set where guard works in spite of the problem.
	Advisory bool
}

// examine runs every check, and sends no input. Where guard would stand in
// front of the real agent-desktop, that is checked in place of X11.
func examine(ctx context.Context, displayName, realBinary string) []finding {
	home, err := session.LocateHome("")
	if err != nil {
		return []finding{{Subject: "store", Problem: err, Fix: "set HOME or GUARD_HOME"}}
	}
	defer home.Close()
	rules, files := ownFiles(ctx, home)
	if binary, err := skill.RealBinary(realBinary); binary != "" || err != nil {
		return append(realProgram(ctx, binary, err), files...)
	}
	return append(onX11(ctx, displayName, rules), files...)
}

func onX11(ctx context.Context, displayName string, rules policy.Policy) []finding {
	display := finding{Subject: "display", Fix: "log in to an X11 (Xorg) session, and set DISPLAY and XAUTHORITY as that session does"}
	xtest := finding{Subject: "XTEST", Detail: "guard can send input", Fix: "start the X server with +extension XTEST"}
	var advertisedBus string
	var waysRound []finding
	var reachable string
	switch connection, err := x11.Open(displayName); {
	case errors.Is(err, x11.ErrWayland):
		display.Problem, display.Fix = err, "run `guard desktop`, and `guard doctor` on the desktop that it opens"
		return []finding{display, nestedDesktop(), confinement(ctx, ""), textRecognition()}
	case errors.Is(err, x11.ErrNoXTEST):
		display.Detail, xtest.Problem = displayName, err
	case err != nil:
		display.Problem = err
		xtest.Problem, xtest.Fix = errors.New("cannot be checked without a display"), "fix the display first"
	default:
		defer connection.Close()
		advertisedBus = connection.TreeAddress()
		display.Detail, display.Problem = describeDisplay(displayName, connection)
		reachable, waysRound = displayName, exposure(ctx, displayName)
	}
	return append([]finding{
		display, xtest, accessibility(ctx, advertisedBus), devices(cmp.Or(rules.PromptDisplay, displayName), rules.AcceptSyntheticInput),
		confinement(ctx, reachable), textRecognition(),
	}, waysRound...)
}

func nestedDesktop() finding {
	return finding{Subject: "guard desktop", Detail: "has what it needs", Problem: host.CheckNested(), Fix: "provide that, or log in to an X11 (Xorg) session"}
}

func confinement(ctx context.Context, display string) finding {
	f := finding{Subject: "sandbox", Advisory: true, Fix: "only `guard run` needs it, and has --no-sandbox"}
	f.Detail, f.Problem = sandbox.Check(ctx, display)
	if unavailable, ok := errors.AsType[*sandbox.UnavailableError](f.Problem); ok {
		f.Problem, f.Fix = errors.New("`guard run` would refuse to start: "+unavailable.Problem), unavailable.Fix
	}
	return f
}

func textRecognition() finding {
	f := finding{Subject: "tesseract", Advisory: true, Fix: "install the package tesseract-ocr"}
	var err error
	if f.Detail, err = exec.LookPath("tesseract"); err != nil {
		f.Problem = errors.New("optional, and not installed: a prompt cannot name a control that has no accessibility tree")
	}
	return f
}

func describeDisplay(name string, connection *x11.Display) (string, error) {
	bounds, err := connection.Bounds()
	if err == nil {
		_, err = connection.Image(bounds)
	}
	return fmt.Sprintf("%s, %dx%d", name, bounds.Dx(), bounds.Dy()), err
}

func accessibility(ctx context.Context, advertised string) finding {
	f := finding{
		Subject: "accessibility bus",
		Fix:     "install at-spi2-core, run `/usr/libexec/at-spi-bus-launcher --launch-immediately &` in the session, and restart the applications; until then every click and key asks",
	}
	bus, err := atspi.Connect(ctx, advertised)
	if err != nil {
		f.Problem = err
		return f
	}
	defer bus.Close()
	count, err := bus.Applications(ctx)
	f.Detail = fmt.Sprintf("applications on it: %d (Chromium joins only with ACCESSIBILITY_ENABLED=1 and --force-renderer-accessibility)", count)
	f.Problem = err
	return f
}

func devices(display string, acceptSynthetic bool) finding {
	f := finding{
		Subject: "input devices",
		Fix:     "attach a keyboard or mouse to a display with XInput 2, or name a display that has one as prompt_display in policy.toml",
	}
	names, err := x11.PhysicalDevices(display)
	if acceptSynthetic {
		names = append(names, "and any program, since accept_synthetic_input is on")
	}
	if f.Problem = err; err == nil && len(names) == 0 {
		f.Problem = errors.New("no physical keyboard or mouse could answer a prompt")
	}
	f.Detail = strings.Join(names, ", ")
	return f
}
