package desktop

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/desktop/atspi"
	"guard/risk"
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
	t.FocusLeapt = t.FocusUnsure && !s.previous.Doubt.Nearby
	if s.uploadsTo != "" {
		t.Upload, t.Origin = true, s.uploadsTo
	}
	return t
}

func (s *scene) inSetting(ctx context.Context) settingScene {
	set, t := settingScene{scene: s}, s.Target()
	if s.action.Op == action.Move || s.action.Op == action.Scroll {
		return set
	}
	set.blank, set.uploadsTo = s.isBlank(), s.uploadSite(ctx)
	if clicksLeft(s.action.Op) && risk.Selects(t) && !t.InDialog && !inSideBar(t) {
		set.opensOnClick = opensOnOneClick(ctx, s.window.PID)
	}
	return set
}

// uploadSite finds the page that asked for a chooser, which is the browser's own or a portal's.
func (s *scene) uploadSite(ctx context.Context) string {
	const unread = "unknown origin"
	t := s.Target()
	isPortal := strings.HasPrefix(t.App, "xdg-desktop-por")
	if t.Origin != "" || !isIn(t, "file chooser") && !isPortal {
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

func isIn(t action.Target, role string) bool {
	return t.Role == role || slices.ContainsFunc(t.Ancestors, func(c action.Control) bool { return c.Role == role })
}

// inSideBar is true of a file manager's list of places, which holds only folders.
func inSideBar(t action.Target) bool {
	return isIn(t, "list box") || strings.EqualFold(t.App, "thunar") && !isIn(t, "directory pane")
}
