package browser

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"guard/action"
)

// programs are tried in this order.
var programs = []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"}

// refusedFlags would give another program the browser, or keep a page from guard.
var refusedFlags = map[string]string{
	"remote-debugging-port":          "a debugging port would let any program use the browser unguarded",
	"remote-debugging-pipe":          "guard uses that itself",
	"user-data-dir":                  "name the folder with --profile, before the --",
	"temp-profile":                   "name an empty folder with --profile, before the --",
	"disable-renderer-accessibility": "guard could not read the pages",
	"headless":                       "guard needs a window",
	"app":                            "give the address by itself",
}

// Command is how a browser is started.
type Command struct {
	program string
	flags   []string
	// Addresses are opened by guard, so that no page runs before its requests can be held.
	Addresses []string
}

// NewCommand finds the browser, and sorts the user's arguments.
func NewCommand(arguments []string) (c Command, err error) {
	for _, argument := range arguments {
		if !strings.HasPrefix(argument, "-") {
			address, err := addressOf(argument)
			if err != nil {
				return c, err
			}
			c.Addresses = append(c.Addresses, address)
			continue
		}
		name, _, _ := strings.Cut(strings.TrimLeft(argument, "-"), "=")
		if why, refused := refusedFlags[strings.TrimSpace(name)]; refused {
			return c, action.Invalid("--%s cannot be passed on: %s", name, why)
		} else if name != "" {
			c.flags = append(c.flags, argument)
		}
	}
	for _, name := range programs {
		if c.program, err = exec.LookPath(name); err == nil {
			return c, nil
		}
	}
	return c, fmt.Errorf("neither Chromium nor Chrome is on PATH (looked for %s)", strings.Join(programs, ", "))
}

// addressOf takes an argument as Chromium would: for a file, an address, or a host.
func addressOf(argument string) (string, error) {
	if _, err := os.Stat(argument); err == nil {
		path, err := filepath.Abs(argument)
		return (&url.URL{Scheme: "file", Path: path}).String(), err
	}
	scheme, _, _ := strings.Cut(argument, ":")
	if strings.Contains(argument, "://") || scheme == "about" || scheme == "data" {
		return argument, nil
	}
	address, err := url.Parse("https://" + argument)
	if err != nil || address.Hostname() == "" {
		return "", action.Invalid("%.80q is neither an address nor a file; a flag's value follows it after =", argument)
	}
	if host := address.Hostname(); address.Port() != "" || host == "localhost" || strings.Trim(host, "0123456789.") == "" {
		address.Scheme = "http"
	}
	return address.String(), nil
}

// process is a running browser, and guard's ends of its pipes.
type process struct {
	*os.Process
	to, from *os.File
	// ended is closed once err is set.
	ended chan struct{}
	err   error
}

func (c Command) start(o Options) (*process, error) {
	theirIn, to, inErr := os.Pipe()
	from, theirOut, outErr := os.Pipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	defer theirIn.Close()
	defer theirOut.Close()
	// With no window of its own to open, it lasts until guard closes it.
	flags := []string{
		"--remote-debugging-pipe", "--no-startup-window", "--user-data-dir=" + o.Profile,
		"--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it does not start as root otherwise
	}
	command := exec.Command(c.program, slices.Concat(c.flags, flags, o.Flags)...)
	command.Env, command.Stderr = append(os.Environ(), o.Environment...), o.Stderr
	// A browser that sees its pipe close sends all that is held. It is given guard's ends too, so it never does.
	command.ExtraFiles = []*os.File{theirIn, theirOut, to, from}
	p := &process{to: to, from: from, ended: make(chan struct{})}
	err := startBound(command, func(err error) {
		p.err = err
		close(p.ended)
	})
	if p.Process = command.Process; err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start %s: %w", c.program, err), to.Close(), from.Close())
	}
	return p, nil
}
