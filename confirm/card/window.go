//go:build cgo && (darwin || portable)

// Ask presents the card in an ordinary Fyne window, which
// takes the focus and cannot tell synthetic input from a person's.
//
// Fyne needs the main thread, runs once in a process, and exits the process
// when it fails. So each prompt is a process of its own: this program started
// again, which this package's init takes over before main can run. That
// process only reports to the one that started it, over a pipe.

package card

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"guard/confirm"
	"guard/internal/safetext"
	"guard/screenstate"
)

const (
	// name is the window's title and class, and the presenting process's only argument.
	name = confirm.WindowClass
	// hangLimit is how long to wait for a stuck window, past a prompt's own timeout.
	hangLimit = 30 * time.Second
	// focusInterval paces the looks at who has the focus.
	focusInterval = 20 * time.Millisecond
	// focusPatience is how long the system has to hand the focus back.
	focusPatience = 2 * time.Second
)

// Focus remembers who had the keyboard before the window took it.
type Focus interface {
	// Watch looks once at who has it, while the process pid shows the window.
	Watch(pid int)
	// GiveBack is for when that process has ended.
	GiveBack()
}

// Borrower notes who has the keyboard on a display.
type Borrower func(display string) (Focus, error)

// Ask shows the request until it is answered or times out; any goroutine may
// call it. display matters on X11 only. An error means that nobody could be
// asked, or that ctx ended, which withdraws the prompt. Either way the window
// is gone when Ask returns, and the focus is back unless something else took it.
func Ask(ctx context.Context, display string, borrow Borrower, request confirm.Request) (confirm.Answer, error) {
	show := func(ctx context.Context) (confirm.Answer, error) { return ask(ctx, display, borrow, request) }
	return confirm.Present(ctx, request, hangLimit, "cannot show the prompt", show)
}

func ask(ctx context.Context, display string, borrow Borrower, request confirm.Request) (confirm.Answer, error) {
	focus, err := borrow(display)
	if err != nil {
		return confirm.Answer{}, err
	}
	defer focus.GiveBack()
	p, err := startPresenter(ctx, display, request)
	if err != nil {
		return confirm.Answer{}, err
	}
	ticker := time.NewTicker(focusInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			focus.Watch(p.pid())
		case <-p.reported:
			focus.Watch(p.pid())
			return p.end()
		}
	}
}

// macFocus is the application that was in front. When a process ends, macOS itself activates that one again.
type macFocus string

// BorrowMacFocus is the Borrower for macOS.
func BorrowMacFocus(string) (Focus, error) { return frontApplication(), nil }

func (macFocus) Watch(int) {}

func (f macFocus) GiveBack() {
	giveUp := time.Now().Add(focusPatience)
	for frontApplication() != f && time.Now().Before(giveUp) {
		time.Sleep(focusInterval)
	}
}

// frontApplication needs no permission. It is empty on a failure, which only cuts the wait short.
func frontApplication() macFocus {
	ctx, cancel := context.WithTimeout(context.Background(), focusPatience)
	defer cancel()
	serialNumber, _ := exec.CommandContext(ctx, "/usr/bin/lsappinfo", "front").Output()
	return macFocus(serialNumber)
}

// reportFD is the presenting process's pipe for its report. Its standard
// output would not do, since libraries and other packages' inits may print.
const reportFD = 3

// question is a request on its way to the presenting process.
type question struct {
	confirm.Request
	Capture *image.RGBA
}

func questionFor(request confirm.Request) question {
	q := question{Request: request}
	if capture := request.Capture; capture != nil {
		q.Capture = screenstate.Copy(capture, capture.Bounds())
	}
	return q
}

func (q question) request() confirm.Request {
	if q.Capture != nil {
		q.Request.Capture = q.Capture
	}
	return q.Request
}

// presenter is the process that shows one prompt. It lives until it is ended,
// or until its standard input closes because guard has died.
type presenter struct {
	command *exec.Cmd
	stderr  bytes.Buffer
	// reported is closed once answer or readErr is set.
	reported chan struct{}
	answer   confirm.Answer
	readErr  error
}

func startPresenter(ctx context.Context, display string, request confirm.Request) (*presenter, error) {
	program, err := thisProgram()
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(questionFor(request))
	if err != nil {
		return nil, err
	}
	reports, reportEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reportEnd.Close()

	p := &presenter{command: exec.CommandContext(ctx, program), reported: make(chan struct{})}
	p.command.Args, p.command.Env = []string{name}, environment(display)
	p.command.Stderr, p.command.ExtraFiles, p.command.WaitDelay = &p.stderr, []*os.File{reportEnd}, focusPatience
	// In its own group, so that it is guard that decides what Ctrl+C means.
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := p.command.StdinPipe()
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		return nil, errors.Join(err, reports.Close())
	}
	go func() { _, _ = io.Copy(stdin, bytes.NewReader(encoded)) }() // a failure shows as a missing report
	go func() {
		defer close(p.reported)
		defer reports.Close()
		defer context.AfterFunc(ctx, func() { _ = reports.Close() })()
		p.readErr = json.NewDecoder(reports).Decode(&p.answer)
	}()
	return p, nil
}

func (p *presenter) pid() int { return p.command.Process.Pid }

// end removes the window with its process, and gives what that reported.
func (p *presenter) end() (confirm.Answer, error) {
	_ = p.command.Process.Kill() // it may have died already
	exit := p.command.Wait()
	if p.readErr != nil {
		why := cmp.Or(safetext.Line(p.stderr.String(), 400), fmt.Sprint(exit))
		return confirm.Answer{}, fmt.Errorf("its window ended without an answer: %s", why)
	}
	return p.answer, nil
}

// thisProgram names a file that runs this package's init when started.
func thisProgram() (string, error) {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "-buildmode" && setting.Value != "exe" && setting.Value != "pie" {
				return "", fmt.Errorf("it needs a Go executable, and this is built as %s", setting.Value)
			}
		}
	}
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // still right after the file has been replaced
	}
	return os.Executable()
}

// environment leaves out what would restyle the window or change its class.
func environment(display string) []string {
	kept := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "FYNE_") || strings.HasPrefix(entry, "RESOURCE_NAME=")
	})
	return append(kept, "DISPLAY="+display)
}
