// Package skill puts guard in the place of agent-desktop, the program through
// which run.mjs, act.mjs and skills like them reach the desktop.
package skill

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"guard/action"
	"guard/gate"
	"guard/internal/session"
)

// Name is the name under which guard acts as the stand-in.
const Name = "agent-desktop"

// What Run tells the stand-in, which the script starts afresh for every command.
const (
	realVariable  = "GUARD_REAL_BINARY"
	agentVariable = "GUARD_SKILL_AGENT"
	runVariable   = "GUARD_SKILL_RUN"
)

// Run runs a script with guard as its agent-desktop, and returns its exit status.
// realBinary, if not empty, is the program to stand in front of.
func Run(ctx context.Context, realBinary, script string, args []string) (int, error) {
	// Through a symbolic link the scripts do nothing, and exit 0.
	resolved, err := filepath.EvalSymlinks(script)
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	var source []byte
	if err == nil {
		source, err = readStart(resolved)
	}
	if err != nil {
		return 0, fmt.Errorf("%w: cannot read the script: %w", action.ErrInvalid, err)
	}
	if slices.ContainsFunc(args, func(arg string) bool { return arg == "--bin" || strings.HasPrefix(arg, "--bin=") }) {
		return 0, fmt.Errorf("%w: the script's --bin would go round guard; name that program with `guard skill --real`", action.ErrInvalid)
	}
	if realBinary, err = RealBinary(realBinary); err != nil {
		return 0, err
	}
	if err := rehearse(realBinary); err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp("", "guard-skill-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // it holds only a link
	standIn := filepath.Join(dir, Name)
	self, err := os.Executable()
	if err == nil {
		err = os.Symlink(self, standIn)
	}
	if err != nil {
		return 0, err
	}
	// act.mjs ignores the variable, and prefers its clone's own build to PATH.
	if bytes.Contains(source, []byte(`"bin"`)) || bytes.Contains(source, []byte("--bin")) {
		args = append([]string{"--bin", standIn}, args...)
	}
	return runNode(ctx, append([]string{resolved}, args...), []string{
		"AGENT_DESKTOP_BIN=" + standIn, "PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH"),
		realVariable + "=" + realBinary, agentVariable + "=" + filepath.Base(resolved), runVariable + "=" + gate.NewRun(),
	})
}

func readStart(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 16<<20))
}

// rehearse reports a broken policy, display or host now, since a script would show only an error's code.
func rehearse(realBinary string) error {
	if session.Socket() != "" {
		_, err := session.Open(gate.Caller{})
		return err
	}
	_, closeBackend, err := openBackend(realBinary, "", time.Now())
	if err == nil {
		closeBackend()
	}
	return err
}

func runNode(ctx context.Context, args, env []string) (int, error) {
	node := exec.CommandContext(ctx, "node", args...)
	node.Env = append(os.Environ(), env...)
	node.Stdin, node.Stdout, node.Stderr = os.Stdin, os.Stdout, os.Stderr
	node.Cancel = func() error { return node.Process.Signal(syscall.SIGTERM) }
	err := node.Run()
	if node.ProcessState == nil {
		return 0, fmt.Errorf("cannot run the script with Node.js: %w", err)
	}
	if status, ok := node.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return node.ProcessState.ExitCode(), nil
}

// RealBinary resolves the real agent-desktop: the one named, else that of
// GUARD_REAL_BINARY, else on macOS the one on PATH. It is empty where guard
// is the back end itself.
func RealBinary(named string) (string, error) {
	if named == "" {
		named = os.Getenv(realVariable)
	}
	if named != "" && session.Socket() != "" {
		return "", fmt.Errorf("%w: a host answers a skill itself, and runs no real agent-desktop; leave out --real and %s", action.ErrInvalid, realVariable)
	}
	if named == "" && runtime.GOOS == "darwin" {
		return realOnPath()
	}
	if named == "" {
		return "", nil
	}
	path, err := exec.LookPath(named)
	if err != nil {
		return "", fmt.Errorf("%w: cannot run the real agent-desktop: %w", action.ErrInvalid, err)
	}
	return filepath.Abs(path)
}

// realOnPath passes over links to guard itself.
func realOnPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	own, err := os.Stat(self)
	if err != nil {
		return "", err
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		candidate := filepath.Join(dir, Name)
		if file, err := os.Stat(candidate); err == nil && filepath.IsAbs(dir) && file.Mode()&0o111 != 0 && !file.IsDir() && !os.SameFile(file, own) {
			return candidate, nil
		}
	}
	return "", errors.New("the real agent-desktop is not on PATH; install it, or name it with --real")
}
