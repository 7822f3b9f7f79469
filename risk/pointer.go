package risk

import (
	"strings"

	"guard/action"
)

func judgeClick(t action.Target) finding {
	inner := t
	t = receiver(t)
	kind := kindOf(t.Control)
	switch {
	case kind == action.KindMenuItem && t.Name != "" && strings.Trim(t.Name, "0123456789") == "":
		return ordinary("it only chooses a number")
	case kind.Fires() && inner.Control == t.Control:
		return activate(t.Control, t)
	case t.Role == "image" && t.Clickable:
		return judgePicture(t).and(finding{unknown, "what a click on a picture does cannot be told"})
	case kind.Fires(), actsAsButton(t):
		return activate(t.Control, t).and(finding{readLabel(inner.Name).verbs, "it shows " + quote(inner.Name)})
	case holdsItem(t) && t.OpensOnClick:
		return judgeOneClick(t)
	case Selects(t):
		return ordinary("one click only selects").and(judgeItem(inner, t))
	}
	switch kind {
	case action.KindOpener, action.KindTab:
		f := ordinary("it only opens a menu or changes the view")
		if t.Name == "" && t.Hidden != "" {
			f = finding{unknown, "what the control shows cannot be read"}
		}
		if t.Origin != "" || t.Role == "push button menu" {
			// A page can give any role to anything, and a split button acts as well.
			f = f.and(finding{readLabel(t.Name).verbs | readLabel(t.Hidden).verbs, "the control says " + quote(t.Name)})
		}
		return f
	case action.KindField, action.KindTerminal:
		return ordinary("a click only places the cursor")
	case action.KindDecoration:
		return judgeDecoration(t)
	case action.KindAdjuster:
		return ordinary("it only moves a view or a value")
	case action.KindTitleBar, action.KindDesktop:
		return ordinary("nothing there acts on a click")
	case action.KindPassive:
		return judgeContent(t)
	default:
		return opaqueControl(t).and(finding{readLabel(t.Name).verbs, "it is named " + quote(t.Name)})
	}
}

func opaqueControl(t action.Target) finding {
	if t.Role == "" {
		return finding{unknown, "no control was found there"}
	}
	return finding{unknown, "what a " + quote(string(t.Role)) + " does cannot be told"}
}

// judgeScroll knows that toolkits, unlike pages, let the wheel turn a setting.
func judgeScroll(t action.Target) finding {
	turns := t.Role == "combo box" || t.Role == "spin button" || t.Role == "slider" || within(t, "combo box") && !within(t, "menu", "list", "list box")
	if turns && t.Origin == "" {
		return finding{unknown, "the wheel changes the value of a " + quote(string(t.Role))}
	}
	return ordinary("scrolling activates nothing")
}

func judgeDoubleClick(t action.Target) finding {
	switch {
	case Selects(t):
		return judgeOpening(receiver(t))
	case kindOf(t.Control) == action.KindDesktop:
		return finding{unknown, "a double click on the desktop may start a launcher"}
	default:
		return judgeClick(t)
	}
}

func judgeRightClick(t action.Target) finding {
	opensMenu := ordinary("a right click only opens a menu")
	hit := receiver(t)
	switch kind := kindOf(hit.Control); {
	case kind == action.KindTerminal:
		return finding{execute, "a right click in a terminal may paste commands"}
	case kind == action.KindMenuItem, kind == action.KindDecoration:
		return judgeClick(t)
	case kind.Fires(), actsAsButton(hit):
		return opensMenu.and(judgeClick(t).named())
	case kind == action.KindOpaque:
		return opaqueControl(t)
	default:
		return opensMenu
	}
}

func judgeDrag(t action.Target) finding {
	hit := receiver(t)
	switch kind := kindOf(hit.Control); {
	case kind == action.KindTitleBar, kind == action.KindAdjuster:
		return ordinary("the drag only moves a window, a view or a value")
	case t.Drop == nil:
		return finding{unknown, "where the drag ends is not known"}
	case selectsText(t, *t.Drop):
		return ordinary("the drag stays within one text")
	}
	f := finding{unknown, "what the drop does cannot be told"}
	switch drop := receiver(*t.Drop); {
	case kindOf(drop.Control) == action.KindTerminal:
		f = finding{execute, "a drop on a terminal may run commands"}
	case kindOf(drop.Control) == action.KindMenuItem:
		f = f.and(activate(drop.Control, drop)) // menus fire on release
	case readText(labelOf(drop.Control)).has(trashCan):
		f = finding{deletion, "the drag ends on " + quote(labelOf(drop.Control))}
	}
	if kind := kindOf(hit.Control); kind.Fires() || kind == action.KindDecoration {
		f = f.and(judgeClick(t)) // a short drag is a click
	}
	return f
}

func selectsText(from, to action.Target) bool {
	kind := kindOf(from.Control)
	isText := kind == action.KindField || kind == action.KindTerminal ||
		!from.Clickable && (from.Role == "text" || from.Role == "paragraph" || from.Role == "static") && kindOf(receiver(from).Control) == action.KindPassive
	if from.Role == "static" && !from.Bounds.Empty() {
		to.Name = from.Name // runs of one paragraph share its box
	}
	return isText && !isBlind(to) && from.Control == to.Control && from.App == to.App && from.Window == to.Window
}
