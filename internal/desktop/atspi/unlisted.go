package atspi

import (
	"context"
	"slices"
)

// Chromium puts its own root in place of GTK's, so nothing lists its file chooser. GTK's root is still that window's parent.

// Enlist finds GTK's root above one of the controls, if that shows a file chooser, and from then on counts its windows.
func (b *Bus) Enlist(ctx context.Context, handles []string) (handle string) {
	r, done := b.read(ctx)
	defer done()
	for _, each := range handles {
		n := r.resolve(each)
		if n == nil {
			continue
		}
		r.climb(n, nil)
		if root := first(n.chain(), withRole("application")); root != nil && r.chooserWindows(root) != nil {
			b.unlisted.Store(&root.ref)
			return root.String()
		}
	}
	return ""
}

// chooserWindows lists a root's windows while one of them is a file chooser.
func (r *reader) chooserWindows(root *node) []*node {
	r.load(children, root)
	if !slices.ContainsFunc(r.showing(root.children), withRole("file chooser")) {
		return nil
	}
	for _, window := range root.children {
		window.parent = nil
	}
	return root.children
}

// unlistedOf gives the windows that Enlist found, if they are the program's.
func (r *reader) unlistedOf(app *node) []*node {
	if root := r.bus.unlisted.Load(); root != nil && root.Bus == app.Bus {
		return r.chooserWindows(r.node(*root))
	}
	return nil
}
