package proc

import (
	"bytes"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Memory is a kind of it, as /proc names it in status and in smaps_rollup.
type Memory struct{ whole, proportional []string }

// The kinds, swapped out or not. PrivateMemory is what no file backs, and AllMemory adds
// what is mapped of shared memory, which includes the files of a tmpfs.
var (
	PrivateMemory = Memory{[]string{"RssAnon", "VmSwap"}, []string{"Pss_Anon", "SwapPss"}}
	AllMemory     = Memory{[]string{"RssAnon", "VmSwap", "RssShmem"}, []string{"Pss_Anon", "SwapPss", "Pss_Shmem"}}
)

// Exceeds reports whether the processes hold more than limit bytes, with what they share counted once.
func (m Memory) Exceeds(pids []int, limit int64) bool {
	whole := func(pid int) int64 { return sumOf(read(pid, "status"), m.whole...) }
	var total int64
	for _, pid := range pids {
		total += whole(pid)
	}
	if total <= limit || len(pids) == 1 {
		return total > limit
	}
	// This is slower to find. A process can keep it from its owner, or may have ended since.
	total = 0
	for _, pid := range pids {
		share := sumOf(read(pid, "smaps_rollup"), m.proportional...)
		if share == 0 {
			share = whole(pid)
		}
		total += share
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
func AvailableMemory() int64 {
	text, _ := os.ReadFile("/proc/meminfo")
	return sumOf(text, "MemAvailable")
}

// sumOf adds up lines such as "VmSwap: 12 kB", in bytes.
func sumOf(text []byte, names ...string) (total int64) {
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
