// Package proc tells what the kernel knows of processes, and ends trees of them.
package proc

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Process is part of /proc/PID/stat.
type Process struct {
	PID, Group, Session int
	// Device is its controlling terminal, and Foreground the group that gets what is typed there.
	Device, Foreground int
	state              rune
	blockedSignals     uint64
	ignoredSignals     uint64
}

// Read reports false for a process that has gone.
func Read(pid int) (Process, bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	p, ok := parseStat(stat)
	p.PID = pid
	return p, ok && err == nil && p.state != 'Z'
}

// parseStat follows proc(5). The program's name comes first, in brackets, and may hold anything.
func parseStat(stat []byte) (p Process, ok bool) {
	const blockedSignals, ignoredSignals = 29, 30
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= ignoredSignals {
		return p, false
	}
	_, err := fmt.Sscanf(strings.Join(append(fields[:6:6], fields[blockedSignals], fields[ignoredSignals]), " "), "%c %d %d %d %d %d %d %d",
		&p.state, new(int), &p.Group, &p.Session, &p.Device, &p.Foreground, &p.blockedSignals, &p.ignoredSignals)
	return p, err == nil
}

// Asleep reports whether the process is waiting for something to happen.
func (p Process) Asleep() bool { return p.state == 'S' }

// Ignores reports whether the process ignores a signal.
func (p Process) Ignores(signal syscall.Signal) bool { return p.ignoredSignals&(1<<(signal-1)) != 0 }

// Blocks reports whether the process is holding a signal back.
func (p Process) Blocks(signal syscall.Signal) bool { return p.blockedSignals&(1<<(signal-1)) != 0 }

// Threads lists the folders of a process's threads.
func Threads(pid int) []string {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid)) // the pattern is valid
	return threads
}

// Children lists a process's children, whichever thread started them.
func Children(pid int) (all []Process) {
	for _, thread := range Threads(pid) {
		list, _ := os.ReadFile(thread + "/children") // a thread that has ended has none
		for word := range strings.FieldsSeq(string(list)) {
			pid, _ := strconv.Atoi(word)
			if child, ok := Read(pid); ok {
				all = append(all, child)
			}
		}
	}
	return all
}

// SleptThrough runs f, and reports whether the threads were all asleep from before it began until it had ended.
func SleptThrough(threads []string, f func()) bool {
	before, asleepBefore := naps(threads)
	f()
	after, asleepAfter := naps(threads)
	return asleepBefore && asleepAfter && before == after
}

// naps gives how often each thread has gone to sleep.
func naps(threads []string) (counts string, asleep bool) {
	for _, thread := range threads {
		status, err := os.ReadFile(thread + "/status")
		if err == nil && !bytes.Contains(status, []byte("\nState:\tS")) && !bytes.Contains(status, []byte("\nState:\tZ")) {
			return "", false
		}
		_, rest, _ := strings.Cut(string(status), "\nvoluntary_ctxt_switches:")
		count, _, _ := strings.Cut(rest, "\n")
		counts += count
	}
	return counts, true
}
