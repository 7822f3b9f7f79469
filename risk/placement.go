package risk

import (
	"slices"

	"guard/action"
)

// This file weighs a label by the kind of control that bears it.

// labelRisks allows for places where a noun only names a page or a menu.
func labelRisks(said labelMeaning, c action.Control, t action.Target) classSet {
	switch {
	case kindOf(c) == action.KindMenuItem && (appKindOf(t) == editor || appKindOf(t) == office) && said.ellipsis && said.verbs == overwrite && len(said.phrases) == 1:
		return 0 // an editor's "Replace…" brings up a search
	case kindOf(c) == action.KindMenuItem && said.senses.has(undoes) && slices.ContainsFunc(t.Ancestors, isFileMenu) && appKindOf(t) != fileManager:
		return said.risks() | discard // several languages have one word for Undo and Revert
	case said.verbs == 0 && said.risks() == permission && onlyReveals(c, t):
		return secret // a password is mostly named where access changes, but here it is only shown
	case kindOf(c) == action.KindOption, c.Role == "check menu item", c.Role == "radio menu item":
		return said.risks() | said.topics
	case said.senses.has(verbSenses | waysOut):
		return said.risks()
	case kindOf(c) == action.KindMenuItem && len(t.Ancestors) > 0 && t.Ancestors[0].Role == "menu bar":
		return said.verbs
	case kindOf(c) == action.KindLink && siteKindOf(t) == mailer && len(said.phrases) == 1 && said.mentions == deletion:
		return 0 // Trash and Spam are folders there
	case kindOf(c) == action.KindLink, kindOf(c) == action.KindMenuItem && !inBrowser(t) && !inDialog(t) && !within(t, "combo box"):
		return said.verbs | said.mentions
	default:
		return said.risks()
	}
}

func isFileMenu(c action.Control) bool {
	return readLabel(c.Name).senses.has(fileMenu) && c.Role != "frame"
}

// mayBePartlyRead reports whether a label may have unrecognised words. A button, which commits, may not.
func mayBePartlyRead(said labelMeaning, c action.Control, t action.Target) bool {
	if said.senses.has(affirms|saves|closes|waysOut|reloads|rescues) || answersDialog(c, t) {
		return false
	}
	switch kind := kindOf(c); {
	case kind == action.KindLink:
		return !said.senses.has(vague) && (said.partial.command || said.partial.prose)
	case kind == action.KindMenuItem, kind == action.KindOption, c.Role == "toggle button":
		return said.partial.command || said.partial.form && said.ellipsis && !inBrowser(t)
	default:
		return false
	}
}

// titleRisks gives what a bare "Start" or "Add" may do in a form whose title names its task.
func titleRisks(said labelMeaning, subject string, c action.Control, t action.Target) finding {
	switch appKindOf(t) {
	case fileManager, viewer, editor, office, mailer, browser:
		return finding{} // the title is a document's
	}
	if kindOf(c) != action.KindButton || len(said.phrases) != 1 || !said.senses.has(acts) || !said.senses.has(vague|harmless) {
		return finding{}
	}
	d := readDialog(t)
	return finding{d.title.risks(), subject + " goes ahead with " + d.about}
}

// mayChangeSite reports whether a label that is harmless in a desktop program may, on a web page or in a chat, change something on the server.
func mayChangeSite(said labelMeaning, c action.Control) bool {
	switch {
	case !said.senses.has(vague):
		return false
	case said.isOnly(acts):
		return kindOf(c) != action.KindLink // a bare "Create" leads to a form
	case kindOf(c) == action.KindButton && !said.senses.has(looks):
		return true
	default:
		// In "Add more seats" the verb governs, and in "Show archive" it does not.
		first, last := said.phrases[0].senses, said.phrases[len(said.phrases)-1].senses
		return said.senses.has(acts) && !first.has(looks|opens|leads) && !last.has(trails)
	}
}
