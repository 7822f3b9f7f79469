package desktop

import (
	"context"
	"slices"
	"strings"
	"time"
)

// This file only reads: it is what an agent is shown.

// AppWindow is a showing window and the program that owns it.
type AppWindow struct {
	Window
	App     string
	Focused bool
}

// Windows lists the showing windows, topmost first, of the program with that
// name or window class; of all programs if app is empty.
func (d *Desktop) Windows(app string) (_ []AppWindow, err error) {
	defer d.use()()
	defer d.explain(&err)
	all, err := d.display.Clients()
	if err != nil {
		return nil, err
	}
	focus, err := d.display.FocusWindow()
	var windows []AppWindow
	for _, w := range all {
		program, _ := d.programOf(w)
		named := func(name string) bool { return strings.EqualFold(name, app) }
		if app == "" || named(program) || slices.ContainsFunc(d.display.Class(w), named) {
			windows = append(windows, AppWindow{w, program, w.ID == focus.ID})
		}
	}
	return windows, err
}

// Tree reads a window's controls or, if handle is not empty, one of them. It
// is nil if that has gone, or the application does not describe it.
func (d *Desktop) Tree(ctx context.Context, w AppWindow, handle string) (*Element, error) {
	trees, err := d.trees(ctx, Query{Window: w.Window, Focused: w.Focused, Element: handle})
	if len(trees) == 0 {
		return nil, err
	}
	return trees[0], err
}

// Menus reads the menus that a window has open, topmost first.
func (d *Desktop) Menus(ctx context.Context, w AppWindow) ([]*Element, error) {
	defer d.use()()
	p, err := d.display.PlaceOfKeys()
	if err != nil || p.Window.ID != w.ID || len(p.Popups) == 0 {
		return nil, err
	}
	return d.trees(ctx, Query{Window: w.Window, Focused: true, Popups: p.Popups})
}

func (d *Desktop) trees(ctx context.Context, q Query) ([]*Element, error) {
	tree, err := d.accessibility(ctx)
	if err != nil {
		return nil, err
	}
	return tree.Elements(ctx, q)
}

// SinceInput is how long ago any guard last sent input here.
func (d *Desktop) SinceInput() time.Duration { return d.loadHistory().age() }
