package risk

import "guard/action"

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
