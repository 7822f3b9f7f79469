package tty

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/internal/desktop/proc"
)

// pagers only move through their text for an arrow key or a mouse report.
var pagers = []string{"less", "more", "most"}

// onlyPagerReads reports whether a pager gets the input of a foreground group, which lists parents first.
// The others must be waiting for it, as man does, or be writing to a pipe.
func onlyPagerReads(group []proc.Process) bool {
	at := slices.IndexFunc(group, func(p proc.Process) bool {
		return slices.Contains(pagers, filepath.Base(link(p, "exe"))) && strings.HasPrefix(link(p, "fd/1"), "/dev/pts/")
	})
	// A pager's child may be an editor that it has started.
	if at < 0 || len(family(group[at])) > 1 {
		return false
	}
	return !slices.ContainsFunc(group, func(p proc.Process) bool {
		leadsToPager := slices.ContainsFunc(family(p), func(q proc.Process) bool { return q.PID == group[at].PID })
		return !leadsToPager && !onlyFeeds(p)
	})
}

// onlyFeeds is false of a program such as fzf, which writes to a pipe and opens the terminal for its keys.
func onlyFeeds(p proc.Process) bool {
	open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", p.PID))
	return err == nil && strings.HasPrefix(link(p, "fd/1"), "pipe:") &&
		!slices.ContainsFunc(open, func(fd os.DirEntry) bool { return link(p, "fd/"+fd.Name()) == "/dev/tty" })
}

// link is empty where it cannot be read.
func link(p proc.Process, name string) string {
	target, _ := os.Readlink(fmt.Sprintf("/proc/%d/%s", p.PID, name))
	return target
}
