package risk

import (
	"cmp"
	"path"

	"guard/action"
)

// judgeFileUses judges what a step does to each file that it bears on.
func judgeFileUses(t action.Target) (all finding) {
	for _, file := range t.Files {
		all = all.and(judgeFileUse(file))
	}
	return all
}

func judgeFileUse(file action.File) (f finding) {
	name := quote(path.Base(file.Path))
	switch {
	case file.Path == "" && file.Use == action.Saved:
		return finding{overwrite, "which file it saves cannot be established, so there is no copy"}
	case file.Path == "" && file.Use != action.Shown && file.Use != action.Browsed:
		return finding{unknown, "which file it acts on cannot be established"}
	case file.Secret && (file.Use == action.Opened || file.Use == action.Taken):
		f = finding{secret, name + " holds credentials"}
	case file.Use == action.Saved && file.Gutted:
		f = finding{overwrite, "it saves " + name + " with most of its content removed"}
	case file.Use == action.Saved && file.Unseen:
		f = finding{overwrite, "it saves " + name + ", and how much of that is left cannot be read"}
	case file.Use == action.Saved && !file.Recoverable:
		f = finding{overwrite, "it saves over " + name + ", which has no copy: " + cmp.Or(file.Unkept, "none was kept")}
	case file.Use == action.Saved:
		f = ordinary("it saves " + name + ", which can be undone")
	}
	if file.RunsLater && file.Use == action.Saved {
		f = f.and(finding{execute, "it saves " + name + ", which runs later or steers a program"})
	} else if file.RunsLater {
		f = f.and(finding{execute, name + " runs later, or steers a program"})
	}
	return f
}
