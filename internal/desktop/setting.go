package desktop

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/desktop/atspi"
	"guard/risk"
	"guard/screenstate"
)

// settingScene is a scene with the evidence that no control gives of itself. That
// is gathered once and stays out of the sight, so a recheck compares what it always does.
type settingScene struct {
	*scene
	blank, opensOnClick bool
	// uploadsTo is the site that a chooser's files would go to.
	uploadsTo string
}

func (s settingScene) Target() action.Target {
	t := s.scene.Target()
	t.Blank, t.OpensOnClick = s.blank, s.opensOnClick
	t.Chooser, t.Files = s.filed.chooser, slices.Concat(t.Files, s.filed.files)
	t.Fetches = s.filed.fetches
	t.FocusLeapt = t.FocusUnsure && !s.previous.Doubt.Nearby
	if s.uploadsTo != "" {
		t.Upload, t.Origin = true, s.uploadsTo
	}
	return t
}

// Send pastes only the files that were judged, and notes where the step leaves a file manager or a chooser.
func (s settingScene) Send(ctx context.Context, approved *screenstate.State, commit func() error) (action.Delivery, error) {
	if p := s.filed.peeked; p != nil && p.forms != nil && p.err == nil {
		if now, err := s.desktop.peek(ctx, p.forms); err != nil || now != p.text {
			return action.NotDelivered, cmp.Or(err, ErrClipboardChanged)
		}
	}
	delivery, err := s.scene.Send(ctx, approved, commit)
	if delivery != action.NotDelivered && s.filed.visit != nil {
		err = errors.Join(err, s.desktop.noteVisit(*s.filed.visit))
	}
	return delivery, err
}

func (s *scene) inSetting(ctx context.Context) (set settingScene, err error) {
	set, t := settingScene{scene: s}, s.Finding.Target
	switch op := s.action.Op; {
	case op == action.Scroll, op == action.Move && len(s.popups) == 0:
		return set, nil
	case op == action.Move: // over a menu, whose item may then take the status bar
		s.filed, err = s.findFiles(ctx, t)
		return set, err
	case clicksLeft(op) && risk.Selects(t) && !t.InDialog && !inSideBar(t):
		set.opensOnClick = opensOnOneClick(ctx, s.window.PID)
	}
	t.OpensOnClick = set.opensOnClick && s.action.Held&(action.Shift|action.Ctrl) == 0
	if s.filed, err = s.findFiles(ctx, t); s.filed.chooser {
		s.document = document{}
	}
	set.blank, set.uploadsTo = s.isBlank(), s.uploadSite(ctx)
	return set, err
}

// uploadSite finds the page that asked for a chooser, which is the browser's own or a portal's.
func (s *scene) uploadSite(ctx context.Context) string {
	const unread = "unknown origin"
	t := s.Target()
	isPortal := strings.HasPrefix(t.App, "xdg-desktop-por")
	if t.Origin != "" || !s.filed.chooser && !risk.InChooser(t) {
		return ""
	}
	owner, owned := s.desktop.ownerOf(s.window)
	if owned {
		t.App = ProgramName(owner.PID)
	}
	if !risk.IsBrowser(t.App) && (owned || !isPortal) {
		return ""
	}
	bus, err := s.desktop.accessibility(ctx)
	if err != nil || !owned {
		return unread
	}
	site, _ := bus.Site(ctx, atspi.Query{Window: owner}) // it is an upload whether or not its site can be read
	return cmp.Or(site, unread)
}

func isIn(t action.Target, role action.Role) bool {
	return t.Role == role || slices.ContainsFunc(t.Ancestors, func(c action.Control) bool { return c.Role == role })
}

// inSideBar is true of a file manager's list of places, which holds only folders.
func inSideBar(t action.Target) bool {
	return isIn(t, "list box") || strings.EqualFold(t.App, "thunar") && !isIn(t, "directory pane")
}
