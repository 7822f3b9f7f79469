package risk

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"guard/action"
)

// This file judges a plain click, by the kind of control that takes it.

func judgeClick(t action.Target) finding {
	inner := t
	t = receiver(t)
	switch {
	case t.Is(action.KindMenuItem) && t.Name != "" && strings.Trim(t.Name, "0123456789") == "":
		return ordinary("it only chooses a number")
	case t.Fires() && inner.Control == t.Control:
		return activate(t.Control, t)
	case t.Role == "image" && t.Clickable:
		return judgePicture(t).and(finding{unknown, "what a click on a picture does cannot be told"})
	case firesOnClick(t):
		return activate(t.Control, t).and(judgeVerbs("it shows ", inner.Name))
	case holdsItem(t) && t.OpensOnClick:
		return judgeOneClick(t)
	case Selects(t):
		return ordinary("one click only selects").and(judgeItem(inner, t))
	}
	switch t.Kind() {
	case action.KindOpener, action.KindTab:
		f := ordinary("it only opens a menu or changes the view")
		if t.Name == "" && t.Hidden != "" {
			f = finding{unknown, "what the control shows cannot be read"}
		}
		if onPage(t) || t.Role == "push button menu" {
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
		return opaqueControl(t).and(judgeVerbs("it is named ", t.Name))
	}
}

func opaqueControl(t action.Target) finding {
	if t.Role == "" {
		return finding{unknown, "no control was found there"}
	}
	return finding{unknown, "what a " + quote(string(t.Role)) + " does cannot be told"}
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

// judgeContent judges a click on what does not call itself a control. A program can listen
// for clicks in ways that its tree does not show, so ordinary needs evidence here too.
func judgeContent(t action.Target) finding {
	isText := t.Role.In(action.Texts)
	switch {
	case t.Role == "image":
		return judgePicture(t)
	case isText && t.Name != "":
		return judgeText(t)
	case t.Role == "text", t.Role == "entry", isText && !onPage(t):
		return ordinary("a click only places the cursor")
	case t.Role == "progress bar", t.Role == "level bar":
		return ordinary("it only shows an amount")
	case t.Blank:
		return ordinary("the screen is blank there")
	default:
		return finding{unknown, "something is drawn there that the program does not describe"}
	}
}

// judgeText passes prose, unless a toolkit has it outside a dialog, where it may hold a link that the tree leaves out.
func judgeText(t action.Target) finding {
	const longestLabel, longestCommand = 4, 12 // words
	isGlyph := func(r rune) bool { return unicode.In(r, unicode.So, unicode.Sm, unicode.Co) }
	if onPage(t) && strings.ContainsFunc(t.Name, isGlyph) && !strings.ContainsFunc(t.Name, isLetterOrDigit) {
		return finding{unknown, quote(t.Name) + " may be a button"}
	}
	words := len(strings.Fields(t.Name))
	end, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(t.Name))
	isProse := words > longestCommand || words > longestLabel && strings.ContainsRune(".?!:,;", end)
	opening := readText(strings.Join(strings.Fields(t.Name)[:min(words, 2)], " ")).whole()
	commands := onPage(t) && words <= longestCommand && (opening.verbs != 0 || opening.has(assents))
	if isProse && !commands && (onPage(t) || inDialog(t) || t.Role != "label") {
		return ordinary("it is only prose")
	}
	f, said := ordinary("it is only text"), readLabel(t.Name)
	if onPage(t) && (said.isOnly(affirms) || said.isOnly(saves)) {
		f = finding{unknown, quote(t.Name) + " may be a button"}
	}
	return f.and(finding{said.verbs | readLabel(t.Hidden).verbs, "the text says " + quote(t.Name)})
}

// judgePicture takes a small picture for a button's icon. Its name, which does not show, can only raise the risk.
func judgePicture(t action.Target) finding {
	const largestIcon = 96 // pixels
	f := finding{unknown, "an icon may be a button"}
	if min(t.Bounds.Dx(), t.Bounds.Dy()) > largestIcon || inApp(t, viewer) && t.Bounds.Empty() {
		f = ordinary("it is only a picture")
	}
	verbs := readLabel(t.Name).verbs | readLabel(t.Description).verbs
	return finding{verbs, "the picture is named " + quote(labelOf(t.Control))}.or(f)
}

// judgeItem gives what may make a click in a row more than a selection. inner is what the point is on.
func judgeItem(inner, row action.Target) finding {
	switch said := readLabel(inner.Name); {
	case row.Is(action.KindItemPane), inApp(row, fileManager), within(row, "file chooser"):
		return finding{}
	case onPage(row) && inner.Is(action.KindPassive):
		return judgeContent(inner)
	case inner.Control == row.Control && labelOf(row.Control) == "" && !inner.Blank && !row.Bounds.Empty():
		return finding{unknown, "the cell holds something that the program does not describe"}
	case !said.unclear && len(said.phrases) == 1 && !strings.Contains(strings.TrimSpace(inner.Name), " "):
		return finding{said.verbs, "the item says " + quote(inner.Name)} // a cell that is drawn as a button
	default:
		return finding{}
	}
}

// judgeOverlapping judges the other controls that may hold a point, since no toolkit says for certain
// which takes the input.
func judgeOverlapping(a action.Action, t action.Target) (all finding) {
	if !a.Op.Points() || a.Op == action.Move {
		return all
	}
	// A browser's own answer is seldom wrong away from an edge, and what a page covers is seldom all recognised.
	const edge = 3 // pixels
	covered := inBrowser(t) && a.At.In(t.Bounds.Inset(edge))
	for _, c := range t.Reaches {
		other := asTarget(c, t)
		if c.Is(action.KindItem) && !actsAsButton(other) && Selects(t) {
			continue // the next row or cell is no different
		}
		if covered && c.Is(action.KindPassive) && receiver(t).Fires() {
			continue // the box of a text that wraps takes in its neighbours
		}
		f := judge(a, other).and(judgeAdjusting(a, other))
		if covered && !c.Bounds.In(t.Bounds) {
			f = f.named()
		}
		all = all.and(f)
	}
	return all
}
