package risk

import "guard/action"

// judgeInTerminal judges any input that a terminal would get.
func judgeInTerminal(a action.Action, t action.Target) finding { return judgeInput(a, t) }

func judgeTerminalKey(c action.Chord) finding {
	if c.Key == "Return" {
		return finding{execute, "Return in a terminal runs the command line"}
	}
	if c.Key == "Escape" {
		return finding{unknown, "in a terminal Escape turns the next key into a command"}
	}
	if c.Types() || isNavigation(c) {
		return ordinary("the key only edits the command line")
	}
	name := c.String()
	switch terminalHabits()[name] {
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
