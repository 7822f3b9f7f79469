package gate

import (
	"cmp"
	"context"
	"image"
	"os"
	"slices"
	"strings"

	"guard/action"
	"guard/confirm"
	"guard/risk"
)

// This file names on the card the thing that a step is done to. That may be typed text or a field's
// contents, so nothing here goes to the log or to the caller.

// Particulars is what a desktop reads for the person alone.
type Particulars struct {
	// Program and DropProgram are the names under which the target's program, and that at a drag's end, are installed.
	Program, DropProgram string
	// Recipients are those of the message that the window holds, and Entries those that a password manager has selected.
	Recipients, Entries []string
	// Line is the one on which a terminal shows its caret.
	Line string
}

// particular is a Scene that can read them. It gives what it can: none of it is evidence.
type particular interface {
	Particulars(context.Context, []action.Class) Particulars
}

func (s *step) addParticulars(ctx context.Context, r *confirm.Request) {
	if s.held != nil {
		s.held.word(r)
		return
	}
	var seen Particulars
	if scene, ok := s.scene.(particular); ok {
		seen = scene.Particulars(ctx, s.verdict.Classes)
	}
	t := s.target()
	r.Program = seen.Program
	name(r, "To", seen.Recipients...)
	name(r, "Entry", seen.Entries...)
	if len(seen.Entries) > 0 && t.DialogText == "" {
		r.Object = "" // it would list the entry's cells
	}
	switch {
	case s.Op == action.Shell, s.Op == action.Launch:
	case s.Op == action.Command && s.Verb == action.EditFile:
		name(r, "File", paths(t, action.Placed)...)
	case t.Line != nil && t.Line.Text != "":
		r.Line = t.Line.Text
	case seen.Line != "":
		r.Line, r.LineAsShown = seen.Line, true
	case t.Drop != nil:
		r.Object = ""
		name(r, "Drags", firstOf(paths(t, action.Taken, action.Opened), t.Selection, []string{cmp.Or(t.Status, nameOf(t.Control))})...)
		if name(r, "Goes to", paths(t, action.Placed)...); paths(t, action.Placed) == nil {
			name(r, "Onto", nameOf(t.Drop.Control))
		}
		if t.Drop.App != t.App || t.Drop.Window != t.Window {
			name(r, "Ends in", cmp.Or(seen.DropProgram, t.Drop.App), t.Drop.Origin, t.Drop.Window)
		}
	default:
		name(r, "File", firstOf(paths(t, action.Taken, action.Opened, action.Saved), paths(t, action.Shown))...)
		name(r, "Goes to", paths(t, action.Placed)...)
	}
	if len(r.Things) > 0 && s.shownControl().Is(action.KindItemPane) {
		r.Target.Name = "" // it is only what a toolkit calls its pane, such as "Icon view"
	}
}

func name(r *confirm.Request, label string, names ...string) {
	if names = slices.DeleteFunc(slices.Clone(names), func(n string) bool { return n == "" }); len(names) > 0 {
		r.Things = append(r.Things, confirm.Things{Label: label, Names: names})
	}
}

func nameOf(c action.Control) string {
	return strings.TrimSpace(cmp.Or(c.Name, c.Description, string(c.Role)))
}

func firstOf(lists ...[]string) []string {
	if i := slices.IndexFunc(lists, func(list []string) bool { return len(list) > 0 }); i >= 0 {
		return lists[i]
	}
	return nil
}

// paths lists the files that have one of the uses. It gives none if one is not known, since a part would mislead.
func paths(t action.Target, uses ...action.Use) (all []string) {
	for _, file := range t.Files {
		switch {
		case !slices.Contains(uses, file.Use), slices.Contains(all, fromHome(file.Path)):
		case file.Path == "":
			return nil
		default:
			all = append(all, fromHome(file.Path))
		}
	}
	return all
}

func fromHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, home+"/") {
		return "~" + path[len(home):]
	}
	return path
}

// shownControl is the one to name and outline: for a key, the one button in view that it would press.
func (s *step) shownControl() action.Control {
	fired := slices.Compact(risk.Fired(s.Action, s.target()))
	inView := func(window *image.RGBA) bool { return fired[0].Bounds.Overlaps(window.Rect) }
	if s.Op == action.Key && len(fired) == 1 && slices.ContainsFunc(s.shown.Pixels, inView) {
		return fired[0]
	}
	return s.control()
}

// outlineAt is the box of the control at a point, or marks the point where that would say little or be wrong.
func outlineAt(c action.Control, point image.Point) image.Rectangle {
	const padding = 24 // some toolkits leave that out of a box
	isSurface := c.Is(action.KindItemPane) || c.Role == "canvas" || c.Role == "drawing area"
	if isSurface || c.Bounds.Empty() || !point.In(c.Bounds.Inset(-padding)) {
		return around(point)
	}
	return c.Bounds
}
