//go:build cgo && (darwin || portable)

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

	"guard/confirm"
	"guard/internal/safetext"
	"guard/screenstate"
)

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
		return confirm.Answer{}, fmt.Errorf("its window ended without an answer: %s", cmp.Or(safetext.Line(p.stderr.String(), 400), fmt.Sprint(exit)))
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
