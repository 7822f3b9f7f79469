package agentdesktop

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"guard/action"
	"guard/screenstate"
)

// scene implements gate.Scene.
type scene struct {
	desktop *Desktop
	action  action.Action
	order   Order
	reader  reader
	sight   sight
	// held is what the step would paste or read.
	held holding
}

func (s *scene) Target() action.Target {
	t := s.sight.target
	t.ForeignClipboard = s.held.foreign
	return t
}

// SecondClick is false: the program presses elements, and each of its pointer clicks carries its own count.
func (s *scene) SecondClick() bool { return false }

// look makes a Paste item ask as the chord does: it may fill an address bar or a terminal, and neither is followed here.
func (s *scene) look(ctx context.Context) (sight, error) {
	seen, err := s.locate(ctx)
	onlyOpensMenu := s.action.Op == action.RightClick && seen.target.Editable
	if err == nil && s.action.Verb != "paste" && !onlyOpensMenu && s.mayPaste(seen) {
		seen.target.Blind = cmp.Or(seen.target.Blind, "it pastes, and the real program does not show where")
	}
	return seen, err
}

func (s *scene) locate(ctx context.Context) (sight, error) {
	c := s.order.Command
	switch {
	case s.order.File != "":
		return named("file", s.order.File, ""), nil
	case c.Name == "drag":
		return s.lookAtDrag(ctx)
	case s.order.Ref != "":
		return s.lookAtRef(ctx)
	case c.Has("xy") || c.Name == "mouse-wheel":
		return s.reader.locatePoint(ctx, s.action.At)
	}
	switch c.Name {
	case "press", "key-down", "key-up":
		return s.reader.locateFocus(ctx, c.Flags["app"], c.Flags["window-id"])
	case "close-app", "focus-window", "resize-window", "move-window", "minimize", "maximize", "restore":
		return s.reader.locateWindow(ctx, cmp.Or(c.Arg(0), c.Flags["app"]), c.Flags["window-id"], c.Flags["title"])
	case "launch":
		// The program itself refuses a path, and takes only a name that the system knows.
		seen := named("application", c.Arg(0), c.Arg(0))
		seen.target.Installed = !slices.ContainsFunc([]string{"arg", "env", "cwd", "cdp"}, c.Has)
		return seen, nil
	case action.ReadClipboard:
		return named("clipboard", "", ""), nil
	case "notification-action":
		return named("push button", c.Arg(1), c.Flags["expected-app"]), nil
	case "dismiss-notification", "dismiss-all-notifications":
		return named("notification", c.Flags["expected-title"], cmp.Or(c.Flags["expected-app"], c.Flags["app"])), nil
	default:
		return sight{}, nil
	}
}

func named(role action.Role, name, app string) sight {
	return sight{target: action.Target{Control: action.Control{Role: role, Name: name}, App: app}}
}

func (s *scene) lookAtRef(ctx context.Context) (sight, error) {
	seen, focused, err := s.reader.locateRef(ctx, s.order.Ref, s.order.Snapshot)
	switch {
	case err != nil:
		return sight{}, err
	case s.order.NeedsFocus && s.action.Op != action.Focus:
		return s.requireFocus(ctx, seen, focused)
	case s.order.Command.Name == "select":
		seen.target = optionOf(seen.target, s.action.Text)
	case s.action.Op == action.Click:
		seen.target.Clickable = !seen.target.Editable // the program presses it, whatever it advertises
		if !s.order.Command.Has("headed") || s.action.Verb != "" {
			seen.allowForFallbacks()
		}
	}
	return seen, nil
}

// requireFocus checks that a key for the order's application would reach the element.
func (s *scene) requireFocus(ctx context.Context, element sight, focused bool) (sight, error) {
	flags := s.order.Command.Flags
	reached, err := s.reader.locateFocus(ctx, cmp.Or(flags["app"], element.target.App), cmp.Or(flags["window-id"], element.window.ID))
	if err == nil && (!focused || reached.target.FocusUnsure || reached.window.ID != element.window.ID || reached.control != element.control) {
		err = &screenstate.Change{Reason: action.TargetChanged, What: "the keyboard focus is not in the field that the text is for"}
	}
	return element, err
}

// allowForFallbacks covers what the program's click does to an element that
// cannot be pressed: it opens it, or else presses something inside it.
func (s *sight) allowForFallbacks() {
	t := &s.target
	t.ClickMayOpen = true
	for inner := range s.element.all {
		if inner != s.element && inner.hasRole("button", "link", "checkbox", "switch") {
			t.Reaches = append(t.Reaches, inner.control(t.App))
		}
	}
	inSidebar := slices.ContainsFunc(t.Ancestors, func(c action.Control) bool { return strings.EqualFold(c.Name, "sidebar") })
	if t.App == "Finder" && !inSidebar && s.element.hasRole("row", "cell", "treeitem", "image", "group", "statictext", "textfield") && !t.InDialog {
		t.Blind = "the real program's click may open the item, and Finder hides whether it is a program"
	}
}

// optionOf is the choice that "select" fires, since a closed list does not show its items.
func optionOf(list action.Target, option string) action.Target {
	if list.Editable || !slices.Contains([]action.Role{"combo box", "push button menu", "list", "list box", "table", "tree", "popup menu"}, list.Role) {
		list.Blind = "the element is not a fixed list of choices"
		return list
	}
	list.Ancestors = append([]action.Control{list.Control}, list.Ancestors...)
	list.Control = action.Control{Role: "menu item", Name: option, Bounds: list.Bounds}
	return list
}

func (s *scene) lookAtDrag(ctx context.Context) (seen sight, err error) {
	var drop sight
	if s.order.Ref != "" {
		seen, _, err = s.reader.locateRef(ctx, s.order.Ref, s.order.Snapshot)
	} else {
		seen, err = s.reader.locatePoint(ctx, s.action.At)
	}
	switch to := s.order.Command.Flags["to"]; {
	case err != nil:
	case to != "":
		drop, _, err = s.reader.locateRef(ctx, to, s.order.Snapshot)
	default:
		drop, err = s.reader.locatePoint(ctx, s.action.To)
	}
	seen.target.Drop = &drop.target
	seen.control += " onto " + drop.window.ID + " " + drop.control
	return seen, err
}
