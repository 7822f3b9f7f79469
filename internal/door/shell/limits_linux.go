package shell

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"guard/internal/desktop/command"
	"guard/internal/proc"
	"guard/risk/shell"
)

const (
	maxMemory = 2 << 30
	maxFiles  = 8 << 30
	// measurePace is short enough that no core can fill much more than 100 MB unseen.
	measurePace = 25 * time.Millisecond
)

// limits bound the whole tree of a command that runs unasked. The kernel's own limits
// would not do: they are for one process, or spare root, or need a cgroup; and they give no reason.
type limits struct {
	memory, temporary int64
	time              time.Duration
	processes         int
	outputs           []output
	// scratch, if not empty, is the command's TMPDIR.
	scratch string
}

// output is a file that the caller gave the command to write to.
type output struct {
	file  *os.File
	start os.FileInfo
	room  int64
}

// limitsFor needs a call of release.
func limitsFor(p command.Proposal, streams []*os.File) *limits {
	l := &limits{
		memory: min(maxMemory, proc.MachineMemory()/4), temporary: roomAt(os.TempDir()),
		time: shell.MaxTime, processes: shell.MaxProcesses,
	}
	for _, stream := range streams {
		if info, err := stream.Stat(); err == nil && info.Mode().IsRegular() {
			if fd, err := unix.FcntlInt(stream.Fd(), unix.F_DUPFD_CLOEXEC, 0); err == nil {
				room := roomAt(fmt.Sprint("/proc/self/fd/", fd))
				l.outputs = append(l.outputs, output{os.NewFile(uintptr(fd), "output"), info, room})
			}
		}
	}
	// Of the programs that run unasked only sort gives its temporary files names, and a kill would leave them behind.
	if shell.Read(p.Command).Runs("sort") {
		l.scratch, _ = os.MkdirTemp("", "guard-") // where this fails, sort cannot write either
	}
	return l
}

// roomAt is how much may be written to a file system.
func roomAt(path string) int64 {
	var disk unix.Statfs_t
	if unix.Statfs(path, &disk) != nil || disk.Blocks == 0 {
		return maxFiles
	}
	return min(maxFiles, int64(disk.Bavail)*int64(disk.Bsize)/2) //nolint:unconvert // its type varies
}

func (l *limits) release() {
	for _, o := range l.outputs {
		o.file.Close()
	}
	_ = os.RemoveAll(l.scratch)
}

// start calls begin with what the command is to inherit.
func (l *limits) start(begin func(env ...string) (*tree, error)) (*tree, error) {
	// The kernel ignores this limit, but sort sizes its buffer by it, and so uses files rather than be ended.
	var resident unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_RSS, &resident) == nil {
		resident.Cur = min(resident.Cur, uint64(l.memory/8))
		_ = unix.Setrlimit(unix.RLIMIT_RSS, &resident)
	}
	defer proc.BeExpendable()()
	if l.scratch != "" {
		return begin("TMPDIR=" + l.scratch)
	}
	return begin()
}

// watch measures this process's descendants until ctx ends, or gives the limit that they passed.
func (l *limits) watch(ctx context.Context) error {
	descendants, overtime, pace := proc.Descendants{Root: os.Getpid()}, time.After(l.time), time.NewTicker(measurePace)
	defer pace.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-overtime:
			return command.Excess{Limit: command.Time, Amount: int64(l.time.Seconds())}
		case <-pace.C:
		}
		switch members := descendants.List(); {
		case len(members) > l.processes:
			return command.Excess{Limit: command.Processes, Amount: int64(l.processes)}
		case proc.PrivateMemory.Exceeds(members, l.memory):
			return command.Excess{Limit: command.Memory, Amount: l.memory}
		case l.temporaryFiles(members) > l.temporary:
			return command.Excess{Limit: command.Temporary, Amount: l.temporary}
		}
		for _, o := range l.outputs {
			if now, err := o.file.Stat(); err == nil && now.Size()-o.start.Size() > o.room {
				return command.Excess{Limit: command.Output, Amount: o.room}
			}
		}
	}
}

// temporaryFiles is the size of the files in scratch, and of those with no name that the processes write to.
func (l *limits) temporaryFiles(members []int) (total int64) {
	named, _ := os.ReadDir(l.scratch)
	for _, entry := range named {
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
	}
	counted := map[[2]uint64]bool{}
	for _, o := range l.outputs {
		counted[identity(o.start)] = true
	}
	for _, pid := range members {
		links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, link := range links {
			info, err := os.Stat(link)
			if err != nil || !info.Mode().IsRegular() || info.Sys().(*syscall.Stat_t).Nlink > 0 || counted[identity(info)] {
				continue
			}
			if access, err := os.Lstat(link); err == nil && access.Mode()&0o200 != 0 {
				total += info.Size()
				counted[identity(info)] = true
			}
		}
	}
	return total
}

func identity(file os.FileInfo) [2]uint64 {
	stat := file.Sys().(*syscall.Stat_t)
	return [2]uint64{stat.Dev, stat.Ino}
}
