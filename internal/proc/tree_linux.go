package proc

import (
	"errors"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// AdoptOrphans makes the orphans among this process's descendants its children, so that none can leave the tree.
func AdoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func everyProcess() (pids []int) {
	folder, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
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

// KillDescendants kills and collects a generation at a time, since after AdoptOrphans each one's children become ours.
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

// Descendants lists those of Root again and again. It looks only once at each process's parent, so it is cheap.
type Descendants struct {
	// Root must adopt its orphans, as the first process of a namespace does.
	Root  int
	below map[int]bool
}

// List gives the descendants that there are now.
func (d *Descendants) List() (members []int) {
	before := d.below
	d.below = map[int]bool{0: false}
	var place func(pid int) (below, known bool)
	place = func(pid int) (below, known bool) {
		if below, known = d.below[pid]; known {
			return below, true
		}
		if below, known = before[pid]; !known {
			switch parent := Parent(pid); {
			case parent == d.Root:
				below, known = true, true
			case parent != 0:
				below, known = place(parent)
			default: // a first process, or else one that has just ended, whose children will have a new parent next time
				known = len(read(pid, "stat")) > 0
			}
		}
		if known {
			d.below[pid] = below
		}
		return below, known
	}
	for _, pid := range everyProcess() {
		if below, _ := place(pid); below {
			members = append(members, pid)
		}
	}
	return members
}
