package risk

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"guard/action"
)

// This file judges a click on what does not call itself a control. A program can listen
// for clicks in ways that its tree does not show, so ordinary needs evidence here too.

func judgeContent(t action.Target) finding {
	isText := t.Role.In(action.Texts)
	switch {
	case t.Role == "image":
		return judgePicture(t)
	case isText && t.Name != "":
		return judgeText(t)
	case t.Role == "text", t.Role == "entry", isText && t.Origin == "":
		return ordinary("a click only places the cursor")
	case t.Role == "progress bar", t.Role == "level bar":
		return ordinary("it only shows an amount")
	case t.Blank:
		return ordinary("the screen is blank there")
	default:
		return finding{unknown, "something is drawn there that the program does not describe"}
	}
}

// judgeText spares prose, unless a toolkit has it outside a dialog, where it may hold a link that the tree leaves out.
func judgeText(t action.Target) finding {
	const longestLabel, longestCommand = 4, 12 // words
	isGlyph := func(r rune) bool { return unicode.In(r, unicode.So, unicode.Sm, unicode.Co) }
	if t.Origin != "" && strings.ContainsFunc(t.Name, isGlyph) && !strings.ContainsFunc(t.Name, isLetterOrDigit) {
		return finding{unknown, quote(t.Name) + " may be a button"}
	}
	words := len(strings.Fields(t.Name))
	end, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(t.Name))
	isProse := words > longestCommand || words > longestLabel && strings.ContainsRune(".?!:,;", end)
	opening := readText(strings.Join(strings.Fields(t.Name)[:min(words, 2)], " ")).whole()
	commands := t.Origin != "" && words <= longestCommand && (opening.verbs != 0 || opening.senses.has(assents))
	if isProse && !commands && (t.Origin != "" || inDialog(t) || t.Role != "label") {
		return ordinary("it is only prose")
	}
	f, said := ordinary("it is only text"), readLabel(t.Name)
	if t.Origin != "" && (said.isOnly(affirms) || said.isOnly(saves)) {
		f = finding{unknown, quote(t.Name) + " may be a button"}
	}
	return f.and(finding{said.verbs | readLabel(t.Hidden).verbs, "the text says " + quote(t.Name)})
}

// judgePicture takes a small picture for a button's icon. Its name, which does not show, can only raise the risk.
func judgePicture(t action.Target) finding {
	const largestIcon = 96 // pixels
	f := finding{unknown, "an icon may be a button"}
	if min(t.Bounds.Dx(), t.Bounds.Dy()) > largestIcon || appKindOf(t) == viewer && t.Bounds.Empty() {
		f = ordinary("it is only a picture")
	}
	return finding{readLabel(t.Name).verbs | readLabel(t.Description).verbs, "the picture is named " + quote(labelOf(t.Control))}.or(f)
}

// judgeItem gives what may make a click in a row more than a selection. inner is what the point is on.
func judgeItem(inner, row action.Target) finding {
	switch said := readLabel(inner.Name); {
	case kindOf(row.Control) == action.KindItemPane, appKindOf(row) == fileManager, within(row, "file chooser"):
		return finding{}
	case row.Origin != "" && kindOf(inner.Control) == action.KindPassive:
		return judgeContent(inner)
	case inner.Control == row.Control && labelOf(row.Control) == "" && !inner.Blank && !row.Bounds.Empty():
		return finding{unknown, "the cell holds something that the program does not describe"}
	case !said.unclear && len(said.phrases) == 1 && !strings.Contains(strings.TrimSpace(inner.Name), " "):
		return finding{said.verbs, "the item says " + quote(inner.Name)} // a cell that is drawn as a button
	default:
		return finding{}
	}
}
