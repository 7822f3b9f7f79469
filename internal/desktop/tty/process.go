package tty

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// process is part of /proc/PID/stat, which anybody may read.
type process struct {
	pid, group, session int
	state               rune
	// device is its controlling terminal, and foreground the group that gets what is typed there.
	device, foreground int
	ignoredSignals     uint64
}

func readProcess(pid int) (process, bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	p, ok := parseStat(stat)
	p.pid = pid
	return p, ok && err == nil
}

// parseStat follows proc(5). The program's name comes first, in brackets, and may hold anything.
func parseStat(stat []byte) (p process, ok bool) {
	const ignoredSignals = 30
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= ignoredSignals {
		return p, false
	}
	_, err := fmt.Sscanf(strings.Join(append(fields[:6:6], fields[ignoredSignals]), " "), "%c %d %d %d %d %d %d",
		&p.state, new(int), &p.group, &p.session, &p.device, &p.foreground, &p.ignoredSignals)
	return p, err == nil
}

// children lists those that have not ended, whichever thread started them.
func children(pid int) (all []process) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // the pattern is valid
	for _, list := range lists {
		text, _ := os.ReadFile(list) // a thread that has ended has none
		for word := range strings.FieldsSeq(string(text)) {
			pid, _ := strconv.Atoi(word)
			if child, ok := readProcess(pid); ok && child.state != 'Z' {
				all = append(all, child)
			}
		}
	}
	return all
}

// family lists p and its descendants on the same terminal, parents first.
func (p process) family() []process {
	all := []process{p}
	for i := 0; i < len(all); i++ {
		for _, child := range children(all[i].pid) {
			if child.device == p.device {
				all = append(all, child)
			}
		}
	}
	return all
}

// controlsJobs tells an interactive shell from one that runs a script.
func (p process) controlsJobs() bool { return p.ignoredSignals&(1<<(syscall.SIGTTOU-1)) != 0 }

func (p process) busy() bool { return p.state != 'S' && p.state != 'Z' }

// Busy reports whether a process is doing anything but wait for events.
func Busy(pid int) bool {
	p, ok := readProcess(pid)
	return ok && p.busy()
}
