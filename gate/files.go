package gate

import (
	"cmp"
	"context"
	"os"
	"slices"

	"guard/action"
	"guard/internal/kept"
	"guard/internal/safetext"
	"guard/risk"
)

// This file finds out what a step's files are to guard, and makes edits and saves
// reversible, which is what lets them go unasked.

// placeFiles finds out what each file that a step bears on is to guard, and refuses guard's own.
func (g *Gate) placeFiles(s *step) (refusal error) {
	s.files = slices.Clone(s.scene.Target().Files)
	if len(s.files) == 0 && risk.Saves(s.Action, s.scene.Target()) != risk.SavesNothing {
		s.files = []action.File{{Use: action.Saved}} // a desktop that knows nothing of documents
	}
	if len(s.files) == 0 {
		return nil
	}
	known := g.home.places.Survey()
	for i, file := range s.files {
		if file.Path == "" {
			continue
		}
		arrives := file.Use == action.Saved || file.Use == action.Placed
		s.files[i].Secret = file.Secret || file.Use != action.Browsed && known.Secret(file.Path)
		s.files[i].RunsLater = arrives && (file.RunsLater || known.RunsLater(file.Path))
		if known.Own(file.Path) || (file.Use == action.Taken || file.Use == action.Placed) && known.AboveOwn(file.Path) {
			const why = "%s is guard's own or holds its files, which only a person may touch"
			refusal = cmp.Or(refusal, action.Refuse(action.PolicyForbids, why, safetext.Quote(file.Path, 200)))
		}
	}
	return refusal
}

// reader is a Scene that can read its window's document.
type reader interface {
	Contents(context.Context) (action.Contents, bool)
}

// foreseen is a Scene whose file the agent writes by itself once the step is over. Its Contents are what the file will hold.
type foreseen interface {
	// Before is what the file holds now.
	Before() (action.Contents, bool)
	// Digest is that of what it will hold; empty if that is not known exactly.
	Digest() string
}

// keepFiles copies what a step may edit or save, or only forecasts that for a step which will not be sent.
func (g *Gate) keepFiles(ctx context.Context, s *step, sends bool) {
	for i := range s.files {
		switch file := &s.files[i]; {
		case file.Path == "":
			file.Recoverable = file.Use == action.Shown // an untitled document has no file to lose
		case file.Use == action.Saved:
			g.keepForSave(ctx, s, file, sends)
		case file.Use != action.Shown, s.uses(file.Path, action.Saved), !risk.MayEdit(s.Action, s.target()):
		case sends:
			if file.Recoverable = g.kept.BeforeEdit(ctx, file.Path) == nil; file.Recoverable {
				g.noteExtent(ctx, s, file.Path)
			}
		default:
			file.Recoverable = g.kept.CanKeep(file.Path) == nil
		}
	}
}

func (s *step) uses(path string, use action.Use) bool {
	return slices.ContainsFunc(s.files, func(f action.File) bool { return f.Path == path && f.Use == use })
}

// noteExtent lets the edit go on whatever fails: nothing is lost until a save, which then asks.
func (g *Gate) noteExtent(ctx context.Context, s *step, path string) {
	// A sheet is looked at before its first edit, and again before each step that may leave it.
	extent, err := g.kept.Extent(ctx, path)
	sheet, stays := risk.StaysInSheet(s.Action, s.target())
	_, isOnePart := extent[""]
	if _, seen := extent[sheet]; err != nil || isOnePart || stays && (seen || sheet == "" && len(extent) > 0) {
		return
	}
	if now, ok := s.contents(ctx); ok {
		extent.See(now, false)
		_ = g.kept.NoteExtent(ctx, path, extent)
	}
}

func (g *Gate) keepForSave(ctx context.Context, s *step, file *action.File, sends bool) {
	var version kept.Version
	var err error
	if sends {
		version, err = g.kept.BeforeSave(ctx, file.Path)
	} else {
		err = g.kept.CanKeep(file.Path)
	}
	if file.Recoverable = err == nil; err != nil {
		file.Unkept = err.Error()
		return
	}
	saved := save{Version: version}
	if s.uses(file.Path, action.Shown) {
		now, readable := s.contents(ctx)
		saved.extent, err = g.kept.Extent(ctx, file.Path)
		if scene, ok := s.scene.(foreseen); ok && err == nil && len(saved.extent) == 0 {
			before, known := scene.Before()
			saved.extent.See(before, false)
			readable = readable && known
		}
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
		g.kept.Editing(ctx, file.Path, kept.Step{Action: s.id, Run: g.caller.Run})
	}
	if len(s.saves) > 0 {
		noted := kept.Step{Action: s.id, Run: g.caller.Run, Approved: s.token != nil}
		defer func() { g.afterSaves(ctx, s, noted, delivery != action.NotDelivered) }()
		for _, each := range s.saves {
			if err := g.kept.Saving(ctx, each.Version, noted); err != nil {
				return action.NotDelivered, action.Refuse(action.TargetChanged, "the save could not be undone: %v", err)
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
			_ = g.kept.NoteExtent(ctx, each.Path, each.extent) // the older one then stands
		}
	}
	if scene, ok := s.scene.(foreseen); ok && sent {
		g.kept.Expect(ctx, noted, scene.Digest())
		return
	}
	g.kept.Saved(ctx, noted, sent)
}
