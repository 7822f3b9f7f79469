package desktop

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/action"
	"guard/internal/safetext"
)

// This file only reads: it is what an agent is shown of windows and controls.

// Listing is one window's controls, and the windows round it. Its strings come
// from applications: they are bounded, and Text quotes them.
type Listing struct {
	Window ListedWindow
	// Menu is set when Controls are the entries of the window's open menus.
	Menu     bool
	Controls []Control
	// Omitted counts the controls past the limits.
	Omitted int
	// Blind, when not empty, says why there are no controls.
	Blind string
	// Others are the remaining windows, topmost first.
	Others []ListedWindow
}

// ListedWindow is a showing window.
type ListedWindow struct {
	App, Title string
	Focused    bool
	// At is an uncovered point of its title bar; nil if there is none.
	At *image.Point
}

// Control is one control, or a piece of text.
type Control struct {
	Role, Name string
	// Value is a field's text; never a password's.
	Value  string
	States []string
	// At is where to click; nil for plain text, and under another window.
	At *image.Point
}

// Text gives a line for each control and window. place turns a point of the
// screen into the coordinates that the reader uses.
func (l Listing) Text(place func(image.Point) image.Point) string {
	var text strings.Builder
	line := func(at *image.Point, words ...string) {
		if at != nil {
			p := place(*at)
			fmt.Fprintf(&text, "(%d, %d) ", p.X, p.Y)
		}
		text.WriteString(strings.Join(words, " ") + "\n")
	}
	switch {
	case l.Blind != "":
		line(nil, "No controls:", l.Blind+".")
	case l.Menu:
		line(nil, "Open menu of", l.Window.describe()+":")
	default:
		line(nil, "Controls of", l.Window.describe()+":")
	}
	for _, c := range l.Controls {
		line(c.At, c.describe()...)
	}
	if l.Omitted > 0 {
		line(nil, strconv.Itoa(l.Omitted), "more controls are left out.")
	}
	if len(l.Others) > 0 {
		line(nil, "Other windows, topmost first:")
	}
	for _, w := range l.Others {
		line(w.At, w.describe())
	}
	return text.String()
}

func (w ListedWindow) describe() string {
	text := fmt.Sprintf("window %q of %q", w.Title, w.App)
	if w.Focused {
		text += " [focused]"
	}
	return text
}

func (c Control) describe() []string {
	words := []string{c.Role}
	if c.Name != "" {
		words = append(words, strconv.Quote(c.Name))
	}
	if c.Value != "" {
		words = append(words, "value="+strconv.Quote(c.Value))
	}
	if len(c.States) > 0 {
		words = append(words, "["+strings.Join(c.States, ", ")+"]")
	}
	return words
}

const (
	maxControls = 400
	maxWindows  = 40
	// The rest are in characters; maxText is for all of a listing's names and values.
	maxName  = 200
	maxValue = 4000
	maxText  = 30000
)

// ReadControls lists the topmost window of the program named app or, if that is empty,
// the window with the keyboard.
func ReadControls(ctx context.Context, screen *Desktop, app string) (Listing, error) {
	windows, err := screen.Windows("")
	if err != nil {
		return Listing{}, err
	}
	chosen, err := choose(screen, windows, app)
	if err != nil {
		return Listing{}, err
	}
	var l Listing
	for i, w := range windows {
		if i == chosen {
			l.Window = describeWindow(w, windows[:i])
		} else if len(l.Others) < maxWindows {
			l.Others = append(l.Others, describeWindow(w, windows[:i]))
		}
	}
	if chosen < 0 {
		l.Blind = "no window is open"
		return l, nil
	}
	menus, err := screen.Menus(ctx, windows[chosen])
	if err != nil {
		return Listing{}, err
	}
	// A click outside an open menu would only close it.
	if l.Menu = len(menus) > 0; l.Menu {
		(&lister{Listing: &l}).addAll(MenuEntries(menus))
		return l, nil
	}
	tree, err := screen.Tree(ctx, windows[chosen], "")
	if tree == nil {
		l.Blind = fmt.Sprintf("the %s has no accessibility tree; use a screenshot", l.Window.describe())
	} else {
		(&lister{Listing: &l, above: windows[:chosen]}).addAll(tree.Children)
	}
	return l, err
}

// choose returns an index in windows, or -1 if there are none.
func choose(screen *Desktop, windows []AppWindow, app string) (int, error) {
	if app == "" {
		focused := slices.IndexFunc(windows, func(w AppWindow) bool { return w.Focused })
		return min(max(focused, 0), len(windows)-1), nil
	}
	own, err := screen.Windows(app)
	at := slices.IndexFunc(windows, func(w AppWindow) bool { return len(own) > 0 && w.ID == own[0].ID })
	if err == nil && at < 0 {
		err = action.Invalid("no window on the screen belongs to %s", safetext.Quote(app, 80))
	}
	return at, err
}

func describeWindow(w AppWindow, above []AppWindow) ListedWindow {
	bar := image.Rect(w.Frame.Min.X, w.Frame.Min.Y, w.Frame.Max.X, w.Bounds.Min.Y)
	return ListedWindow{safetext.Line(w.App, maxName), safetext.Line(w.Title, maxName), w.Focused, uncoveredMiddle(bar, above)}
}

func uncoveredMiddle(box image.Rectangle, above []AppWindow) *image.Point {
	middle := box.Min.Add(box.Max).Div(2)
	if box.Empty() || slices.ContainsFunc(above, func(w AppWindow) bool { return middle.In(w.Frame) }) {
		return nil
	}
	return &middle
}

// lister flattens a tree into a listing, within the limits.
type lister struct {
	*Listing
	above []AppWindow
	size  int
}

func (l *lister) addAll(elements []*Element) {
	for _, e := range elements {
		l.add(e)
		if e.Role != "combo box" && (!SpeaksForItself(e) || IsField(e) && e.Multiline) {
			l.addAll(e.Children)
		}
	}
}

func (l *lister) add(e *Element) {
	c := Control{Role: RoleOf(e), Name: NameOf(e), Value: ValueOf(e), States: StatesOf(e)}
	takesInput := len(ActionsOf(e)) > 0
	if e.Bounds.Empty() || c.Name == "" && c.Value == "" && (!takesInput || e.Disabled) {
		return
	}
	c.Name = safetext.Line(cmp.Or(c.Name, e.Description), maxName)
	if value := []rune(c.Value); len(value) > maxValue {
		c.Value, c.States = string(value[:maxValue]), append(c.States, "truncated")
	}
	if takesInput {
		if c.At = uncoveredMiddle(e.Bounds, l.above); c.At == nil {
			c.States = append(c.States, "covered")
		}
	}
	size := l.size + len([]rune(c.Name+c.Value))
	if len(l.Controls) == maxControls || size > maxText {
		l.Omitted++
		return
	}
	l.Controls, l.size = append(l.Controls, c), size
}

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
	if err != nil || p.Window.ID != w.ID || !p.inPopup() {
		return nil, err
	}
	return d.trees(ctx, Query{Window: w.Window, Focused: true, Popups: p.Popups})
}

func (d *Desktop) trees(ctx context.Context, q Query) ([]*Element, error) {
	tree, err := d.controlTree(ctx)
	if err != nil {
		return nil, err
	}
	trees, err := tree.Elements(ctx, q)
	if err == nil && len(trees) == 0 && d.enlistChooser(ctx, tree, q) {
		return tree.Elements(ctx, q)
	}
	return trees, err
}

// SinceInput is how long ago any guard last sent input here.
func (d *Desktop) SinceInput() time.Duration { return d.loadHistory().age() }
