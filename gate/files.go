package gate

import (
	"cmp"
	"fmt"
	"slices"

	"guard/action"
	"guard/internal/safetext"
	"guard/risk"
)

// placeFiles finds out what each file that a step bears on is to guard, and refuses guard's own.
func (g *Gate) placeFiles(s *step) (refusal error) {
	s.files = slices.Clone(s.scene.Target().Files)
	if len(s.files) == 0 && risk.Saves(s.Action, s.scene.Target()) != risk.SavesNothing {
		s.files = []action.File{{Use: action.Saved}} // a desktop that knows nothing of documents
	}
	if len(s.files) == 0 || g.Places == nil {
		return nil
	}
	known := g.Places.Survey()
	for i, file := range s.files {
		if file.Path == "" {
			continue
		}
		arrives := file.Use == action.Saved || file.Use == action.Placed
		s.files[i].Secret = file.Secret || file.Use != action.Browsed && known.Secret(file.Path)
		s.files[i].RunsLater = arrives && (file.RunsLater || known.RunsLater(file.Path))
		if known.Own(file.Path) || (file.Use == action.Taken || file.Use == action.Placed) && known.AboveOwn(file.Path) {
			refusal = cmp.Or(refusal, refuse(action.PolicyForbids, fmt.Sprintf("%s is guard's own or holds its files, which only a person may touch", safetext.Quote(file.Path, 200))))
		}
	}
	return refusal
}
