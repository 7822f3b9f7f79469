package risk

import (
	"strings"

	"guard/action"
)

func judgeSetValue(text string, t action.Target) finding {
	switch {
	case kindOf(t.Control) == terminal:
		return finding{execute, "text put into a terminal may run"}
	case !t.Editable:
		return finding{unknown, "what a new value does to a " + quote(t.Role) + " cannot be told"}
	case !t.Multiline && strings.ContainsAny(text, "\r\n"):
		return finding{unknown, "a line break in a one-line field may submit it"}
	default:
		return ordinary("filling in a text field")
	}
}

// judgeCommand judges an operation that is aimed at no control.
func judgeCommand(a action.Action, _ action.Target) finding {
	switch a.Verb {
	case "clipboard-set", "clipboard-clear":
		return ordinary("it changes only the clipboard, as copying does")
	default:
		return finding{unknown, "what " + quote(a.Verb) + " does cannot be told"}
	}
}
