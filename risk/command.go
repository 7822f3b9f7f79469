package risk

import (
	"strings"

	"guard/action"
	"guard/risk/shell"
)

// harmlessRequests and requests are the verbs of the operations that have no point and no key.
const harmlessRequests = action.ReadClipboard + ` clipboard-set clipboard-clear
	focus-window move-window resize-window minimize maximize restore arrange-window
	open-system-surface open-notification-center switch-desktop cursor-overlay session-start session-end`

var requests = map[string]struct {
	classes classSet
	why     string
}{
	"session-gc":                {deletion, "it removes the records of earlier sessions"},
	"write-file":                {overwrite, "it writes to the file $label"},
	"overwrite-clipboard":       {overwrite, "what the clipboard holds cannot be put back"},
	"close-app":                 {discard, "it quits $program, which may hold unsaved work"},
	"force-quit":                {discard, "it quits $program, which may hold unsaved work"},
	"destroy-window":            {discard, "it ends $window with no chance to save"},
	"kill-client":               {discard, "it ends $window with no chance to save"},
	"dismiss-notification":      {discard, "a dismissed notification cannot be brought back"},
	"dismiss-all-notifications": {discard, "a dismissed notification cannot be brought back"},
	"request-permissions":       {permission, "it asks the system to let the agent read and control the desktop"},
	"paste":                     {0, "pasting into a terminal may run commands"},
}

// commandLine is what the step runs, by either door; zero if that is not known.
func (e *effect) commandLine() action.CommandLine {
	switch {
	case e.step.Op == action.Shell:
		return action.CommandLine{Text: e.step.Text, Installed: e.Installed, Starts: e.Starts, Blind: e.Blind}
	case e.entersOwnLine():
		return *e.Line
	default:
		return action.CommandLine{}
	}
}

func (e *effect) entersOwnLine() bool {
	return e.Is(action.KindTerminal) && e.AtPrompt && e.Line != nil && !e.Line.Started && pressesOne(e.step, "Return")
}

// TurnsPage is true of a key that less takes for no command or answer that changes anything, whatever it is waiting for.
// An arrow is none: its escape sequence has an O, which answers “Overwrite?”.
func TurnsPage(a action.Action) bool {
	if a.Op == action.Type {
		return len(a.Text) == 1 && strings.ContainsAny(a.Text, " bfgjkq")
	}
	return a.Hold == 0 && pressesOne(a, "space b f g j k q Page_Down Page_Up")
}

func (e *effect) pagesOwnLine() bool {
	return e.Is(action.KindTerminal) && e.Line != nil && e.Line.Paged && TurnsPage(e.step)
}

// stopsOwnLine is true of ctrl+c on a line of guard's that has not begun, or that only reads.
func (e *effect) stopsOwnLine() bool {
	if !e.Is(action.KindTerminal) || e.Line == nil || e.step.Chord != (action.Chord{Mods: action.Ctrl, Key: "c"}) {
		return false
	}
	return e.AtPrompt || e.Line.Started && e.Line.Installed && e.Line.Blind == "" && len(shell.Read(e.Line.Text).Risks) == 0
}
