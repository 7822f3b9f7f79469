package gate

import (
	"context"
	"os"
	"slices"

	"guard/action"
	"guard/internal/kept"
	"guard/risk"
)

// This file makes edits and saves reversible, which is what lets them go unasked.

// reader is a Scene that can read its window's document.
type reader interface {
	Contents(context.Context) (action.Contents, bool)
}

// keepFiles copies what a step may edit or save, or only forecasts that for a step which will not be sent.
func (g *Gate) keepFiles(ctx context.Context, s *step, sends bool) {
	for i := range s.files {
		switch file := &s.files[i]; {
		case file.Path == "" || g.Kept == nil:
		case file.Use == action.Saved:
			g.keepForSave(ctx, s, file, sends)
		case file.Use == action.Shown && sends && !s.uses(file.Path, action.Saved) && risk.MayEdit(s.Action, s.target()):
			g.keepForEdit(ctx, s, file.Path)
		}
	}
}

func (s *step) uses(path string, use action.Use) bool {
	return slices.ContainsFunc(s.files, func(f action.File) bool { return f.Path == path && f.Use == use })
}

// keepForEdit lets the edit go on whatever fails: nothing is lost until a save, which then asks.
func (g *Gate) keepForEdit(ctx context.Context, s *step, path string) {
	if g.Kept.BeforeEdit(ctx, path) != nil {
		return
	}
	// A sheet is looked at again before each step that may leave it.
	extent, err := g.Kept.Extent(ctx, path)
	fillsCells := s.Op == action.Type || s.Op == action.Key && s.Chord.Mods == 0 && (s.Chord.Key == "Return" || s.Chord.Key == "Tab" || s.Chord.Types())
	if err != nil || len(extent) > 0 && (!extent.Parted() || fillsCells && s.target().Role == "table") {
		return
	}
	if now, ok := s.contents(ctx); ok {
		extent.See(now, false)
		_ = g.Kept.NoteExtent(ctx, path, extent)
	}
}

func (g *Gate) keepForSave(ctx context.Context, s *step, file *action.File, sends bool) {
	var version kept.Version
	var err error
	if sends {
		version, err = g.Kept.BeforeSave(ctx, file.Path)
	} else {
		err = g.Kept.CanKeep(file.Path)
	}
	if file.Recoverable = err == nil; err != nil {
		file.Unkept = err.Error()
		return
	}
	saved := save{Version: version}
	if s.uses(file.Path, action.Shown) {
		now, readable := s.contents(ctx)
		saved.extent, err = g.Kept.Extent(ctx, file.Path)
		// With no earlier look to go by, an empty text over a file that is not still shows the loss.
		info, missing := os.Stat(file.Path)
		emptied := len(saved.extent) == 0 && readable && now == action.Contents{} && missing == nil && info.Size() > 0
		if readable && err == nil {
			saved.extent.See(now, true)
		}
		file.Gutted, file.Unseen = emptied || saved.extent.Gutted(), !readable || err != nil
	}
	s.saves = append(s.saves, saved)
}

func (s *step) contents(ctx context.Context) (action.Contents, bool) {
	if r, ok := s.scene.(reader); ok {
		return r.Contents(ctx)
	}
	return action.Contents{}, false
}

// save is a file that a step will write, as it was kept.
type save struct {
	kept.Version
	extent kept.Extent
}

// send notes the step's saves before its input goes out, and afterwards what they left.
func (g *Gate) send(ctx context.Context, s *step) (delivery action.Delivery, err error) {
	for _, file := range s.files {
		if g.Kept != nil {
			g.Kept.Editing(ctx, file.Path, kept.Step{Action: s.id, Run: g.Caller.Run})
		}
	}
	if len(s.saves) > 0 {
		noted := kept.Step{Action: s.id, Run: g.Caller.Run, Approved: s.token != nil}
		defer func() { g.afterSaves(ctx, s, noted, delivery != action.NotDelivered) }()
		for _, each := range s.saves {
			if err := g.Kept.Saving(ctx, each.Version, noted); err != nil {
				return action.NotDelivered, refuse(action.TargetChanged, "the save could not be undone: "+err.Error())
			}
		}
	}
	return g.sendScene(ctx, s)
}

func (g *Gate) afterSaves(ctx context.Context, s *step, noted kept.Step, sent bool) {
	for _, each := range s.saves {
		if noted.Approved {
			each.extent = kept.Extent{} // the person has accepted what is left
		}
		if sent && each.extent != nil {
			_ = g.Kept.NoteExtent(ctx, each.Path, each.extent) // the older one then stands
		}
	}
	g.Kept.Saved(ctx, noted, sent)
}
