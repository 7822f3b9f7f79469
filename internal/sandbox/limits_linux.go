package sandbox

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"guard/internal/proc"
)

const measurePace = 250 * time.Millisecond

// limits keep an agent from starving the desktop, on which a person must be able to halt it.
type limits struct {
	processes int
	// The agent may hold more than memory only while the machine has reserve to spare.
	memory, reserve int64
}

func usualLimits() limits {
	all := proc.MachineMemory()
	return limits{processes: 4096, memory: all / 4, reserve: all / 20}
}

// watch returns nil once the sandbox has ended, or else the limit that it passed.
func (l limits) watch(sandbox *Process, plan *layout) error {
	descendants, pace := proc.Descendants{Root: sandbox.group}, time.NewTicker(measurePace)
	defer pace.Stop()
	for {
		select {
		case <-sandbox.done:
			return nil
		case <-pace.C:
		}
		// The machine's own figures come first, so that a quiet one costs next to nothing.
		crowded, short := threadsOnMachine() > l.processes, proc.AvailableMemory() < l.reserve
		if !crowded && !short {
			descendants = proc.Descendants{Root: sandbox.group} // its numbers would go stale
			continue
		}
		switch members := descendants.List(); {
		case len(members) > l.processes:
			return fmt.Errorf("it passed its limit of %d processes", l.processes)
		case short && proc.AllMemory.Exceeds(members, l.memory-plan.inMemory(sandbox.group)):
			return errors.New("the machine was running out of memory, " +
				"and the agent's processes and temporary files held over a quarter of it")
		}
	}
}

func threadsOnMachine() (threads int) {
	load, _ := os.ReadFile("/proc/loadavg")
	_, _ = fmt.Sscanf(string(load), "%f %f %f %d/%d", new(float64), new(float64), new(float64), new(int), &threads)
	return threads
}

// inMemory is the size of the files in the scratch folders, as the process pid sees them.
func (l *layout) inMemory(pid int) (total int64) {
	for path, k := range l.mounts {
		var folder unix.Statfs_t
		inside := fmt.Sprintf("/proc/%d/root%s", pid, path)
		if k == scratch && unix.Statfs(inside, &folder) == nil && folder.Type == unix.TMPFS_MAGIC {
			total += int64(folder.Blocks-folder.Bfree) * int64(folder.Bsize) //nolint:unconvert // its type varies
		}
	}
	return total
}
