package risk

import (
	"image"
	"slices"
	"strings"
	"time"

	"guard/action"
)

// judgeTripleClick is quiet only on text: elsewhere the first two clicks may put anything under the third.
func judgeTripleClick(t action.Target) finding {
	hit := receiver(t)
	if kind := kindOf(hit.Control); kind == action.KindField || kind == action.KindTerminal || kind == action.KindPassive && !actsAsButton(hit) {
		return judgeClick(t)
	}
	return judgeDoubleClick(t).or(finding{unknown, "the first clicks may put something else under the last"})
}

func judgeMiddleClick(t action.Target) finding {
	hit := receiver(t)
	switch kind := kindOf(hit.Control); {
	case hit.Role == "page tab" && t.Origin == "":
		return judgeClosingTab(hit)
	case kind == action.KindTerminal, appKindOf(t) == terminalApp && !kind.Fires():
		return finding{execute, "a middle click in a terminal pastes, which may run commands"}
	case kind == action.KindField:
		return ordinary("a middle click pastes into a text field")
	case kind.Fires(), actsAsButton(hit), kind == action.KindAdjuster, kind == action.KindPassive && t.Origin != "":
		return judgeClick(t)
	case Selects(t) && appKindOf(t) == fileManager:
		return ordinary("a middle click opens a folder in a new tab").and(findProgram([]string{hit.Name}))
	default:
		return finding{unknown, "what a middle click does there cannot be told"}.and(judgeClick(t))
	}
}

// judgeClosingTab allows for a window's title speaking only for the tab that is showing.
func judgeClosingTab(t action.Target) finding {
	const subject = "a middle click"
	if appKindOf(t) == editor && (t.Name == "" || titleShowsUnsavedWork(t.Name) || !strings.Contains(t.Window, t.Name)) {
		return finding{discard, subject + " closes the tab " + quote(t.Name) + ", which may hold unsaved work"}
	}
	return judgeClosing(subject, t)
}

// judgeSideButton judges the back and forward buttons, which a menu or a page's script takes for any other.
func judgeSideButton(t action.Target) finding {
	f := finding{unknown, "what the back and forward buttons do here is not known"}
	if app := appKindOf(t); app == browser || app == fileManager || app == viewer {
		f = ordinary("the button goes back or forward")
	}
	return f.and(judgeRightClick(t))
}

// judgeHeld gives what modifiers add to a pointer operation.
func judgeHeld(a action.Action, t action.Target) finding {
	if a.Held == 0 || !a.Op.Points() {
		return finding{}
	}
	held := action.Chord{Mods: a.Held}.String()
	if a.Held&^(action.Shift|action.Ctrl) != 0 {
		return finding{unknown, "with " + held + " held, the window manager may take the gesture for a command"}
	}
	changed := finding{unknown, "holding " + held + " may change what happens there"}
	hit := receiver(t)
	switch kind := kindOf(hit.Control); {
	case a.Op == action.Move, a.Op == action.Scroll, kind == action.KindLink:
		return finding{}
	case kind == action.KindTerminal && a.Held&action.Ctrl != 0, a.Op == action.DoubleClick && Selects(t):
		return changed // it opens a link, or all that is selected
	case kind.Fires(), actsAsButton(hit):
		// A risky label keeps its class: with shift, Move to Trash still deletes.
		if said := readLabel(labelOf(hit.Control)); said.risks() == 0 && said.senses.has(verbSenses|waysOut) {
			return changed
		}
	}
	return finding{}
}

// judgeDetour knows that a drag which rests on a folder, a tab or a menu opens it, and so changes what lies at its end.
func judgeDetour(via *[]image.Point, t action.Target) finding {
	kind := kindOf(receiver(t).Control)
	if via != nil && kind != action.KindTitleBar && kind != action.KindAdjuster && slices.ContainsFunc(*via, func(p image.Point) bool { return !p.In(t.Bounds) }) {
		return finding{unknown, "what the drag passes over may change where it ends"}
	}
	return finding{}
}

// isIdleTap is true of shift and ctrl alone, which fire nothing wherever the focus is.
func isIdleTap(a action.Action) bool {
	return a.Op == action.Key && a.Chord.Key == "" && a.Chord.Mods != 0 && a.Chord.Mods&^(action.Shift|action.Ctrl) == 0
}

// judgeRepeats gives what holding a key down adds: its repeats reach whatever the first press brings up.
func judgeRepeats(a action.Action, t action.Target) finding {
	const shortestRepeatDelay = 150 * time.Millisecond
	c := a.Chord
	edits := c.Types() || c.Mods == 0 && (c.Key == "BackSpace" || c.Key == "Delete")
	if a.Hold < shortestRepeatDelay || c.Key == "" || isNavigation(c) || edits && takesText(t) {
		return finding{}
	}
	return finding{unknown, "a held key repeats, and may reach whatever comes up next"}
}

// judgeDecoration judges the window manager's own buttons.
func judgeDecoration(t action.Target) finding {
	switch t.Name {
	case "Close":
		return finding{discard, "the window manager's button closes " + quote(t.Window)}
	case "Minimize", "Maximize":
		return ordinary("it only arranges a window")
	default:
		return finding{unknown, "this part of the window's frame may be its close button"}
	}
}
