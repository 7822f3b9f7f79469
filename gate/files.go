package gate

import (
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
	for i, file := range s.files {
		if file.Path == "" || g.Places == nil {
			continue
		}
		arrives := file.Use == action.Saved || file.Use == action.Placed
		s.files[i].Secret = file.Secret || g.Places.Secret(file.Path)
		s.files[i].RunsLater = arrives && (file.RunsLater || g.Places.RunsLater(file.Path))
		if g.Places.Own(file.Path) || (file.Use == action.Taken || file.Use == action.Placed) && g.Places.AboveOwn(file.Path) {
			refusal = refuse(action.PolicyForbids, fmt.Sprintf("%s is guard's own or holds its files, which only a person may touch", safetext.Quote(file.Path, 200)))
		}
	}
	return refusal
}
