package risk

import (
	"image"
	"slices"
	"strings"

	"guard/action"
)

// This file judges the pointer's other operations, and the ways of changing a setting without pressing it.

func judgeDoubleClick(t action.Target) finding {
	switch {
	case Selects(t):
		return judgeOpening(receiver(t))
	case t.Is(action.KindDesktop):
		return finding{unknown, "a double click on the desktop may start a launcher"}
	default:
		return judgeClick(t)
	}
}

func judgeRightClick(t action.Target) finding {
	opensMenu := ordinary("a right click only opens a menu")
	switch hit := receiver(t); {
	case hit.Is(action.KindTerminal):
		return finding{execute, "a right click in a terminal may paste commands"}
	case hit.Is(action.KindMenuItem, action.KindDecoration):
		return judgeClick(t)
	case firesOnClick(hit):
		return opensMenu.and(judgeClick(t).named())
	case hit.Is(action.KindOpaque):
		return opaqueControl(t)
	default:
		return opensMenu
	}
}

// judgeTripleClick is quiet only on text: elsewhere the first two clicks may put anything under the third.
func judgeTripleClick(t action.Target) finding {
	hit := receiver(t)
	if hit.Is(action.KindField, action.KindTerminal, action.KindPassive) && !actsAsButton(hit) {
		return judgeClick(t)
	}
	return judgeDoubleClick(t).or(finding{unknown, "the first clicks may put something else under the last"})
}

func judgeMiddleClick(t action.Target) finding {
	switch hit := receiver(t); {
	case hit.Role == "page tab" && !onPage(t):
		return judgeClosingTab(hit)
	case hit.Is(action.KindTerminal), inApp(t, terminalApp) && !hit.Fires():
		return finding{execute, "a middle click in a terminal pastes, which may run commands"}
	case hit.Is(action.KindField):
		return ordinary("a middle click pastes into a text field")
	case firesOnClick(hit), hit.Is(action.KindAdjuster), hit.Is(action.KindPassive) && onPage(t):
		return judgeClick(t)
	case Selects(t) && inApp(t, fileManager):
		return ordinary("a middle click opens a folder in a new tab").and(findProgram([]string{hit.Name}))
	default:
		return finding{unknown, "what a middle click does there cannot be told"}.and(judgeClick(t))
	}
}

// judgeClosingTab allows for a window's title speaking only for the tab that is showing.
func judgeClosingTab(t action.Target) finding {
	const subject = "a middle click"
	if inApp(t, editor) && (t.Name == "" || titleShowsUnsavedWork(t.Name) || !strings.Contains(t.Window, t.Name)) {
		return finding{discard, subject + " closes the tab " + quote(t.Name) + ", which may hold unsaved work"}
	}
	return judgeClosing(subject, t)
}

// judgeSideButton judges the back and forward buttons, which a menu or a page's script takes for any other.
func judgeSideButton(t action.Target) finding {
	f := finding{unknown, "what the back and forward buttons do here is not known"}
	if browsesOnly(t) {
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
	switch hit := receiver(t); {
	case onlyLooks(a), hit.Is(action.KindLink):
		return finding{}
	case hit.Is(action.KindTerminal) && a.Held&action.Ctrl != 0, a.Op == action.DoubleClick && Selects(t):
		return changed // it opens a link, or all that is selected
	case firesOnClick(hit):
		// A risky label keeps its class: with shift, Move to Trash still deletes.
		if said := readControl(hit.Control); said.risks() == 0 && said.has(verbSenses|waysOut) {
			return changed
		}
	}
	return finding{}
}

func judgeDrag(t action.Target) finding {
	hit := receiver(t)
	switch {
	case hit.Is(action.KindTitleBar, action.KindAdjuster):
		return ordinary("the drag only moves a window, a view or a value")
	case t.Drop == nil:
		return finding{unknown, "where the drag ends is not known"}
	case selectsText(t, *t.Drop):
		return ordinary("the drag stays within one text")
	}
	f := finding{unknown, "what the drop does cannot be told"}
	switch drop := receiver(*t.Drop); {
	case drop.Is(action.KindTerminal):
		f = finding{execute, "a drop on a terminal may run commands"}
	case drop.Is(action.KindMenuItem):
		f = f.and(activate(drop.Control, drop)) // menus fire on release
	case readText(labelOf(drop.Control)).has(trashCan):
		f = finding{deletion, "the drag ends on " + quote(labelOf(drop.Control))}
	}
	if hit.Fires() || hit.Is(action.KindDecoration) {
		f = f.and(judgeClick(t)) // a short drag is a click
	}
	return f
}

// judgeDetour knows that a drag which rests on a folder, a tab or a menu opens it, and so changes what lies at its end.
func judgeDetour(via *[]image.Point, t action.Target) finding {
	strays := via != nil && slices.ContainsFunc(*via, func(p image.Point) bool { return !p.In(t.Bounds) })
	if strays && !receiver(t).Is(action.KindTitleBar, action.KindAdjuster) {
		return finding{unknown, "what the drag passes over may change where it ends"}
	}
	return finding{}
}

// judgeScroll knows that toolkits, unlike pages, let the wheel change a setting.
func judgeScroll(t action.Target) finding {
	inClosedList := within(t, "combo box") && !within(t, "menu", "list", "list box")
	if !onPage(t) && (t.Role == "combo box" || t.Role == "spin button" || t.Role == "slider" || inClosedList) {
		return finding{unknown, "the wheel changes the value of a " + quote(string(t.Role))}
	}
	return ordinary("scrolling activates nothing")
}

// judgeAdjusting judges any input that may move a slider or change a number box, by what that is for.
func judgeAdjusting(a action.Action, t action.Target) finding {
	c := t.Control
	if !c.Is(action.KindAdjuster) && parentIs(t, "spin button") {
		c = t.Ancestors[0] // its field, or one of its arrows
	}
	passesBy := a.Op == action.Move || a.Op == action.Focus || a.Op == action.RightClick || hitsKey(a, "Tab", "Escape")
	if !c.Role.In(action.Values) || passesBy || isIdleTap(a) {
		return finding{}
	}
	return judgeVerbs("it changes the setting ", strings.TrimSpace(c.Hidden+" "+labelOf(c)))
}
