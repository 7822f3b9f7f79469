package proc

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

// Terminal covers all the tabs and windows of a terminal's process, since nothing says which of them is showing.
type Terminal struct {
	// Running names the foreground programs: those that are not at a prompt, if there are any.
	Running []string
	// Tabs counts the pseudo-terminals. With none, nothing is known.
	Tabs int
	// AtPrompt is set if each has a shell that is waiting for a command line.
	AtPrompt bool
	// Raw is set if a program that is not at a prompt gets each key at once, rather than whole lines.
	Raw bool
	// Interactive is set if such a program is more than a helper of the shell, which may be completing a word.
	Interactive bool
	// Unsettled is set while a shell has input to read, or is at work on it.
	Unsettled bool
	// Shells has a process for each tab: the shell that is in the foreground, or else what started the program that is.
	Shells []int
}

// TerminalOf looks at the terminal that is process pid. name names a process's program.
// It goes by /proc and the pseudo-terminals' modes, so it needs no privileges and reads nothing that is typed.
func TerminalOf(pid int, name func(pid int) string) Terminal {
	var s Terminal
	var shells []string
	for _, leader := range Children(pid) {
		if leader.Session != leader.PID || leader.Device == 0 {
			continue
		}
		t := readTab(leader, name)
		s.Tabs++
		s.Shells = append(s.Shells, t.shell)
		s.Raw = s.Raw || t.raw && !t.atPrompt
		s.Unsettled = s.Unsettled || t.atPrompt && t.working
		s.Interactive = s.Interactive || t.raw && !t.inShell
		if t.atPrompt {
			shells = append(shells, t.program)
		} else {
			s.Running = append(s.Running, t.program)
		}
	}
	s.AtPrompt = s.Tabs > 0 && len(s.Running) == 0
	if s.AtPrompt {
		s.Running = shells
	}
	slices.Sort(s.Running)
	s.Running = slices.Compact(s.Running)
	return s
}

type tab struct {
	program                string
	atPrompt, raw, working bool
	// inShell is set while the foreground is an interactive shell's own group.
	inShell bool
	shell   int
}

var (
	// editingShells take a command line through an editor, and so with other modes than their `read` does.
	editingShells = []string{"bash", "zsh", "fish", "ksh", "ksh93", "mksh", "tcsh"}
	// plainShells leave the editing to the kernel, which holds a line back until Return.
	plainShells = []string{"dash", "ash", "bsd-csh"}
)

func isShell(program string) bool {
	return slices.Contains(editingShells, program) || slices.Contains(plainShells, program)
}

// readTab looks in the order in which a key travels, so that one under way is seen somewhere.
func readTab(leader Process, name func(pid int) string) tab {
	modes, unread, err := readModes(leader)
	leader, ok := processOf(leader.PID)
	foreground := slices.DeleteFunc(family(leader), func(p Process) bool { return p.Group != leader.Foreground })
	if err != nil || !ok || len(foreground) == 0 {
		return tab{program: name(leader.Foreground), raw: true}
	}
	// A shell that runs a script does no job control.
	shell := foreground[0]
	t := tab{raw: modes.Lflag&unix.ICANON == 0, inShell: isShell(name(shell.PID)) && shell.ignores(unix.SIGTTOU)}
	if t.shell = shell.Parent; t.inShell {
		t.shell = shell.PID
	}
	for _, p := range foreground {
		if t.program = name(p.PID); !isShell(t.program) {
			return t
		}
	}
	// A command substitution runs in the shell's own group.
	if len(foreground) > 1 || !t.inShell {
		return t
	}
	echoes := modes.Lflag&unix.ECHO != 0
	if slices.Contains(editingShells, t.program) {
		// An editor tells Return from a line feed, by leaving both alone or by swapping them.
		t.atPrompt = t.raw && !echoes && (modes.Iflag&unix.ICRNL == 0 || modes.Iflag&unix.INLCR != 0)
		// zsh asks about a correction in its editor's modes, but hears of a resize only while the editor waits.
		if t.program == "zsh" && shell.asleep() && shell.blocks(unix.SIGWINCH) {
			t.atPrompt = false
		}
	} else {
		// With a job in the background it may be in `wait`, and the line be left for what follows.
		t.atPrompt = !t.raw && echoes && len(family(shell)) == 1
	}
	// The modes are read again, in case the shell took a line and began to wait for something else in between.
	later, _, err := readModes(leader)
	t.working = unread || !shell.asleep() || err != nil || *later != *modes
	return t
}

// readModes also reports whether there is input that no program has read.
func readModes(p Process) (modes *unix.Termios, unread bool, err error) {
	const firstPtyMajor = 136
	device := uint64(p.Device)
	if unix.Major(device) != firstPtyMajor {
		return nil, false, unix.ENOTTY
	}
	// The process may have a /dev of its own.
	path := fmt.Sprintf("/proc/%d/root/dev/pts/%d", p.PID, unix.Minor(device))
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, false, err
	}
	defer unix.Close(fd)
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
	unread = ready != 0 || err != nil
	modes, err = unix.IoctlGetTermios(fd, getModes)
	return modes, unread, err
}

// Foreground lists the processes that a shell has given its terminal to.
func Foreground(shell int) (pids []int) {
	p, _ := processOf(shell)
	for _, member := range family(p)[1:] {
		if member.Group == p.Foreground {
			pids = append(pids, member.PID)
		}
	}
	return pids
}

// family lists p and its descendants on the same terminal, parents first.
func family(p Process) []Process {
	all := []Process{p}
	for i := 0; i < len(all); i++ {
		for _, child := range Children(all[i].PID) {
			if child.Device == p.Device {
				all = append(all, child)
			}
		}
	}
	return all
}
