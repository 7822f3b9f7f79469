package agentdesktop

import (
	"context"
	"errors"
	"image"
	"slices"
)

// wholeDepth is the deepest that the program reads.
const wholeDepth = "50"

// reader makes guard's own reads, in the session of the command being judged.
type reader struct {
	program program
	judged  Command
}

type window struct {
	ID      string
	Title   string
	App     string `json:"app_name"`
	PID     int
	Bounds  box
	Focused bool `json:"is_focused"`
	// Minimized and Visible are nil when not known.
	Minimized, Visible *bool
}

func (w window) shows(point image.Point) bool {
	hidden := w.Minimized != nil && *w.Minimized || w.Visible != nil && !*w.Visible
	return !hidden && point.In(w.Bounds.rectangle())
}

type snapshot struct {
	App       string
	Window    window
	Truncated bool
	Tree      *node
}

// command takes flags as names and values in turn, and leaves out those with no value.
func (r reader) command(name string, flags ...string) Command {
	c := Command{Name: name, Flags: map[string]string{}}
	flags = append(flags, "session", r.judged.Flags["session"], "agent-id", r.judged.Flags["agent-id"])
	for pair := range slices.Chunk(flags, 2) {
		if pair[1] != "" {
			c.Flags[pair[0]] = pair[1]
		}
	}
	return c
}

func (r reader) snapshot(ctx context.Context, flags ...string) (s snapshot, err error) {
	c := r.command("snapshot", flags...)
	c.Flags["include-bounds"] = ""
	if err = r.program.query(ctx, c, &s); err == nil && s.Tree == nil {
		err = errors.New("the real agent-desktop gave a snapshot with no tree")
	}
	return s, err
}

// element reads a ref as it is now; "get" would give what it was at the snapshot.
func (r reader) element(ctx context.Context, ref, snapshotID string) (snapshot, error) {
	return r.snapshot(ctx, "root", ref, "snapshot", snapshotID, "max-depth", "1")
}

// contents reads a window or, if one is named, a surface. Its Tree is nil if the program says that it cannot.
func (r reader) contents(ctx context.Context, app, windowID, surface string) (snapshot, error) {
	s, err := r.snapshot(ctx, "app", app, "window-id", windowID, "surface", surface, "max-depth", wholeDepth)
	if _, declined := errors.AsType[*Failure](err); declined {
		return snapshot{}, nil
	}
	return s, err
}

// windows lists an application's windows, or with no name all, frontmost first.
func (r reader) windows(ctx context.Context, app string) (windows []window, err error) {
	err = r.program.query(ctx, r.command("list-windows", "app", app), &windows)
	return windows, err
}
