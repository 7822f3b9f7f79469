// Package sandbox confines an agent with bubblewrap, so that the relay and the
// gate's socket are its only ways to the desktop.
//
// The last steps are taken by guard itself, started again inside: a program
// that uses this package calls Enter before anything else.
package sandbox

import (
	"fmt"
	"os"
)

// Spec says what to run, and what it may reach.
type Spec struct {
	Command []string
	// Dir is the working directory; by default, guard's own.
	Dir string
	// Read and Write are files and folders to show inside, at the same paths.
	Read, Write []string
	// Pass names the variables to keep. Set holds NAME=value, and wins over Pass.
	Pass, Set []string
	// Share maps a socket or file to its path inside, which belongs under
	// /run/guard or /tmp/.X11-unix.
	Share map[string]string
	// Display and PromptDisplay are real displays, which must be out of reach.
	Display, PromptDisplay string
	// Hide lists guard's own folders, which no Read or Write uncovers. They need not exist.
	Hide []string
	// A nil stream is /dev/null. What was left out of the sandbox is said on Stderr, and so is
	// an end at a limit. A terminal must stay open while the command runs.
	Stdin, Stdout, Stderr *os.File
}

// UnavailableError says that the sandbox would not hold on this machine.
type UnavailableError struct{ Problem, Fix string }

func (e *UnavailableError) Error() string {
	return fmt.Sprintf("cannot confine the agent: %s. To fix that, %s. --no-sandbox runs the agent unconfined, and it can then go round guard", e.Problem, e.Fix)
}
