package proc

import (
	"bytes"
	"cmp"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Census lists the descendants of Root again and again. It looks only once at each process's parent, so it is cheap.
type Census struct {
	// Root must adopt its orphans, as the first process of a namespace does.
	Root  int
	below map[int]bool
}

// Take gives the descendants that there are now.
func (c *Census) Take() (members []int) {
	before := c.below
	c.below = map[int]bool{0: false}
	var place func(pid int) (below, known bool)
	place = func(pid int) (below, known bool) {
		if below, known = c.below[pid]; known {
			return below, true
		}
		if below, known = before[pid]; !known {
			switch parent := Parent(pid); {
			case parent == c.Root:
				below, known = true, true
			case parent != 0:
				below, known = place(parent)
			default: // a first process, or else one that has just ended, whose children will have a new parent next time
				known = unix.Access(fmt.Sprintf("/proc/%d/stat", pid), unix.R_OK) == nil
			}
		}
		if known {
			c.below[pid] = below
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

// Memory is a kind of it, as /proc names it in status and in smaps_rollup.
type Memory struct{ whole, proportional []string }

// The kinds, swapped out or not. Private is what no file backs, and WithShared adds
// what is mapped of shared memory, which includes the files of a tmpfs.
var (
	Private    = Memory{[]string{"RssAnon", "VmSwap"}, []string{"Pss_Anon", "SwapPss"}}
	WithShared = Memory{[]string{"RssAnon", "VmSwap", "RssShmem"}, []string{"Pss_Anon", "SwapPss", "Pss_Shmem"}}
)

// Exceeds reports whether the processes hold more than limit bytes, with what they share counted once.
func (m Memory) Exceeds(pids []int, limit int64) bool {
	var total int64
	whole := make([]int64, len(pids))
	for i, pid := range pids {
		whole[i] = sumOf(fmt.Sprintf("/proc/%d/status", pid), m.whole...)
		total += whole[i]
	}
	if total <= limit || len(pids) == 1 {
		return total > limit
	}
	// This is slower to find, and a process can keep it from its owner.
	total = 0
	for i, pid := range pids {
		total += cmp.Or(sumOf(fmt.Sprintf("/proc/%d/smaps_rollup", pid), m.proportional...), whole[i])
	}
	return total > limit
}

// MachineMemory is in bytes.
func MachineMemory() int64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // it fails only for a bad address
	return int64(info.Totalram) * int64(info.Unit)
}

// AvailableMemory is how many bytes can be had without swapping.
func AvailableMemory() int64 { return sumOf("/proc/meminfo", "MemAvailable") }

// sumOf adds up lines such as "VmSwap: 12 kB", in bytes.
func sumOf(path string, names ...string) (total int64) {
	text, _ := os.ReadFile(path)
	for _, name := range names {
		var kibibytes int64
		if _, rest, found := bytes.Cut(text, []byte("\n"+name+":")); found {
			_, _ = fmt.Sscan(string(rest), &kibibytes)
		}
		total += kibibytes << 10
	}
	return total
}

// BeExpendable makes this process, and those that it then starts, the first that the kernel ends when memory runs out.
func BeExpendable() (undo func()) {
	const path = "/proc/self/oom_score_adj"
	usual, _ := os.ReadFile(path)
	_ = os.WriteFile(path, []byte("1000"), 0) // it only backs up the limit
	return func() { _ = os.WriteFile(path, usual, 0) }
}
