package desktop

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"guard/action"
	"guard/risk"
	"guard/screenstate"
)

// Send pastes only the files that were judged, and notes where the step leaves a file manager or a chooser.
func (s *scene) Send(ctx context.Context, approved *screenstate.State, commit func() error) (action.Delivery, error) {
	if p := s.filed.peeked; p != nil && p.forms != nil && p.err == nil {
		if now, err := s.desktop.peek(ctx, p.forms); err != nil || now != p.text {
			return action.NotDelivered, cmp.Or(err, ErrClipboardChanged)
		}
	}
	delivery, err := s.send(ctx, approved, commit)
	if delivery != action.NotDelivered && s.filed.visit != nil {
		err = errors.Join(err, s.desktop.noteVisit(*s.filed.visit))
	}
	return delivery, err
}

// lookAround gathers the evidence that no control gives of itself.
func (s *scene) lookAround(ctx context.Context) (err error) {
	t := s.Finding.Target
	switch op := s.action.Op; {
	case op == action.Scroll, op == action.Move && len(s.Popups) == 0:
		return nil
	case op == action.Move: // over a menu, whose item may then take the status bar
		s.filed, err = s.findFiles(ctx, t)
		return err
	case clicksLeft(op) && risk.Selects(t) && !t.InDialog && !inSideBar(t):
		s.opensOnClick = s.desktop.opensOnOneClick(ctx, s.Window.PID)
	}
	t.OpensOnClick = s.opensOnClick && s.action.Held&(action.Shift|action.Ctrl) == 0
	if s.filed, err = s.findFiles(ctx, t); s.filed.chooser {
		s.document = document{}
	}
	s.blank, s.uploadsTo = s.isBlank(ctx), s.uploadSite(ctx)
	return err
}

// uploadSite finds the page that asked for a chooser, which is the browser's own or a portal's.
func (s *scene) uploadSite(ctx context.Context) string {
	const unread = "unknown origin"
	t := s.Target()
	isPortal := strings.HasPrefix(t.App, "xdg-desktop-por")
	if t.Origin != "" || !s.filed.chooser && !risk.InChooser(t) {
		return ""
	}
	owner, owned := OwnerOf(s.desktop.display, s.Window)
	if owned {
		t.App = ProgramName(owner.PID)
	}
	if !risk.IsBrowser(t.App) && (owned || !isPortal) {
		return ""
	}
	tree, err := s.desktop.accessibility(ctx)
	if err != nil || !owned {
		return unread
	}
	site, _ := tree.Site(ctx, Query{Window: owner}) // it is an upload whether or not its site can be read
	return cmp.Or(site, unread)
}

func isIn(t action.Target, role action.Role) bool {
	return t.Role == role || slices.ContainsFunc(t.Ancestors, func(c action.Control) bool { return c.Role == role })
}

// inSideBar is true of a file manager's list of places, which holds only folders.
func inSideBar(t action.Target) bool {
	return isIn(t, "list box") || strings.EqualFold(t.App, "thunar") && !isIn(t, "directory pane")
}
