package risk

import (
	"guard/action"
	"guard/internal/safetext"
	"guard/risk/shell"
)

// judgeShell goes by the command's words, and by whether the target's programs
// are Installed: the system's own, and not others of the same names.
func judgeShell(a action.Action, t action.Target) finding {
	f := ordinary("it only reads")
	if t.Blind != "" {
		f = finding{unknown | execute, safetext.Line(t.Blind, 300)}
	}
	for _, r := range shell.Read(a.Text).Risks {
		classes := setOf(r.Class)
		if classes == unknown {
			classes |= execute // so that no rule can declare it ordinary
		}
		f = f.and(finding{classes, r.Why})
	}
	if !t.Installed {
		f = f.and(finding{execute, "a program is missing, or is not the system's own"})
	}
	return f
}
