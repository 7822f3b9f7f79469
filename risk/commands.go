package risk

import (
	"strings"

	"guard/action"
)

func judgeSetValue(text string, t action.Target) finding {
	switch {
	case kindOf(t.Control) == action.KindTerminal:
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
		if kindOf(t.Control) == action.KindTerminal {
			return finding{execute, "pasting into a terminal may run commands"}
		}
		return finding{unknown, "what the clipboard would put there has not been judged"}
	case "triple-click":
		return judge(action.Action{Op: action.TripleClick}, t)
	default:
		return untold
	}
}
