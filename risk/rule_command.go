package risk

import (
	"strings"

	"guard/action"
	"guard/internal/safetext"
	"guard/risk/shell"
)

// This file judges the operations that have no point and no key, and input to a terminal.

func judgeSetValue(text string, t action.Target) finding {
	switch {
	case t.Is(action.KindTerminal):
		return finding{execute, "text put into a terminal may run"}
	case !t.Editable:
		return finding{unknown, "what a new value does to a " + quote(string(t.Role)) + " cannot be told"}
	case !t.Multiline && strings.ContainsAny(text, "\r\n"):
		return finding{unknown, "a line break in a one-line field may submit it"}
	default:
		return ordinary("filling in a text field")
	}
}

// judgeCommand judges an operation that has no Op of its own, by its verb.
func judgeCommand(a action.Action, t action.Target) finding {
	untold := finding{unknown, "what " + quote(a.Verb) + " does cannot be told"}
	switch a.Verb {
	case "clipboard-set", "clipboard-clear":
		return ordinary("it changes only the clipboard, as copying does")
	case action.ReadClipboard:
		return ordinary("the clipboard holds nothing that is new to the agent")
	case "focus-window", "move-window", "resize-window", "minimize", "maximize", "restore", "arrange-window":
		return ordinary("it only arranges a window")
	case "open-system-surface", "open-notification-center", "switch-desktop":
		return ordinary("it only shows a part of the desktop")
	case "cursor-overlay", "session-start", "session-end":
		return ordinary("it changes only how the agent's own work is shown and recorded")
	case "session-gc":
		return finding{deletion, "it removes the records of earlier sessions"}
	case "write-file":
		return finding{overwrite, "it writes to the file " + quote(t.Name)}
	case "overwrite-clipboard":
		return finding{overwrite, "what the clipboard holds cannot be put back"}
	case "close-app", "force-quit":
		return finding{discard, "it quits " + quote(t.App) + ", which may hold unsaved work"}
	case "close-window":
		return judgeClosingWindow("the request", t)
	case "destroy-window", "kill-client":
		return finding{discard, "it ends " + quote(t.Window) + " with no chance to save"}
	case "dismiss-notification", "dismiss-all-notifications":
		return finding{discard, "a dismissed notification cannot be brought back"}
	case "request-permissions":
		return finding{permission, "it asks the system to let the agent read and control the desktop"}
	case "notification-action":
		return untold.and(finding{readLabel(t.Name).risks(), "the button says " + quote(t.Name)})
	case "paste":
		if t.Is(action.KindTerminal) {
			return finding{execute, "pasting into a terminal may run commands"}
		}
		return finding{unknown, "what the clipboard would put there has not been judged"}
	case "triple-click":
		return judge(action.Action{Op: action.TripleClick}, t)
	default:
		return untold
	}
}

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

// judgeInTerminal judges any input that a terminal would get. Only a shell's
// prompt holds input back until Return: another program may act on any key,
// click or notch of the wheel, or leave it for the program that follows.
func judgeInTerminal(a action.Action, t action.Target) finding {
	f := judgeScroll(t)
	if a.Op != action.Scroll {
		f = judgeInput(a, t)
	}
	// A desktop always names a program for keys. A row of guard classify names none, and stands for a prompt.
	if t.AtPrompt || t.Running == "" {
		return f
	}
	receiver := "the terminal is not at a shell's prompt: this goes to " + quote(t.Running)
	if f.classes != 0 {
		return finding{f.classes, receiver + "; " + f.why}
	}
	return finding{execute, receiver + ", which may act on it at once"}
}

func judgeTerminalKey(c action.Chord) finding {
	switch {
	case c.Key == "Return":
		return finding{execute, "Return in a terminal runs the command line"}
	case c.Key == "Escape":
		return finding{unknown, "in a terminal Escape turns the next key into a command"}
	case c.Types(), isNavigation(c):
		return ordinary("the key only edits the command line")
	}
	name := c.String()
	switch terminalConventions()[name] {
	case terminalEdits:
		return ordinary(name + " runs nothing in a terminal")
	case terminalRuns:
		return finding{execute, name + " in a terminal may run commands"}
	case terminalEnds:
		return finding{discard, name + " may end what is running in the terminal"}
	default:
		return finding{unknown, "what " + name + " does in a terminal is not known"}
	}
}
