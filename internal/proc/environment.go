package proc

import (
	"cmp"
	"fmt"
	"os"
	"strings"
)

// Environment is a list of name=value, as a process has it.
type Environment []string

// EnvironmentOf is nil for a process that has gone, or is another user's.
func EnvironmentOf(pid int) Environment {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	if err != nil {
		return nil
	}
	return strings.Split(string(data), "\x00")
}

// Get is empty for a name that is not set.
func (e Environment) Get(name string) string {
	for _, entry := range e {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// SessionBus is the address at which a program with this environment finds its session bus.
func (e Environment) SessionBus() string {
	return cmp.Or(e.Get("DBUS_SESSION_BUS_ADDRESS"), "unix:path="+e.Get("XDG_RUNTIME_DIR")+"/bus")
}
