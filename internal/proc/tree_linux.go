package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// Adopt makes the orphans among this process's descendants its children, so that none can leave the tree.
func Adopt() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// Parent is 0 for a process that has gone.
func Parent(pid int) (parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The program's name comes before, and may hold anything.
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
		parent, _ = strconv.Atoi(string(fields[1]))
	}
	return parent
}

func everyProcess() (pids []int) {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	for _, pid := range everyProcess() {
		parent := Parent(pid)
		children[parent] = append(children[parent], pid)
	}
	return children
}

// SignalDescendants takes parents first, so that none sees its child die and goes on to its next line.
func SignalDescendants(sig syscall.Signal) {
	children := childrenByParent()
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		_ = syscall.Kill(queue[0], sig) // it may have ended, or be another user's
		queue = append(queue, children[queue[0]]...)
	}
}

// KillDescendants kills and collects a generation at a time, since after Adopt each one's children become ours.
func KillDescendants() {
	for {
		if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); errors.Is(err, syscall.ECHILD) {
			return
		}
		var killed []int
		for _, pid := range childrenByParent()[os.Getpid()] {
			if syscall.Kill(pid, syscall.SIGKILL) == nil {
				killed = append(killed, pid)
			}
		}
		if len(killed) == 0 {
			return // the rest run as another user
		}
		for _, pid := range killed {
			_, _ = syscall.Wait4(pid, nil, 0, nil)
		}
	}
}
