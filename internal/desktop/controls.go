package desktop

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"guard/action"
	"guard/internal/safetext"
)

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
