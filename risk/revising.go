package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// An edit changes only the open document. The file changes with a save, which is judged, and can be put back.

// hasKeptDocument reports whether the window's document is new, or has a kept copy.
func hasKeptDocument(t action.Target) bool {
	isShown := func(f action.File) bool { return f.Use == action.Shown }
	isUnkept := func(f action.File) bool { return isShown(f) && !f.Recoverable }
	return HasDocuments(t) && !InChooser(t) && slices.ContainsFunc(t.Files, isShown) && !slices.ContainsFunc(t.Files, isUnkept)
}

func (e *effect) isOnKeptDocument() bool { return e.InDocument && hasKeptDocument(e.Target) }

func (e *effect) staysOnDocument() bool {
	return e.Drop != nil && e.Drop.InDocument && e.Drop.App == e.App && e.Drop.Window == e.Window
}

// inEditingDialog is true in a form that an editing command brought up, and false once the program stops to ask or warn.
func inEditingDialog(t action.Target) bool {
	if !t.Revising || !hasKeptDocument(t) {
		return false
	}
	d := readDialog(t)
	return !d.asks && !d.text.has(loss|caution|unsaved)
}

// revises reports whether firing a control edits a kept document, and does no more.
func revises(c action.Control, t action.Target) bool {
	if !hasKeptDocument(t) || inDialog(t) && !inEditingDialog(t) || leadsAway(c, t) {
		return false
	}
	w, said := wordingOf(labelOf(c)), readControl(c)
	isTool := inApp(t, Graphics) && (sectionOf(c).isJust(toolWords) || len(w) == 0 && c.Role == ProfileOf(t.App).ToolRole)
	isEditing := isInForm(c, t) && inEditingDialog(t) || sectionOf(c).isJust(editingWords)
	switch {
	case len(w) == 0 || isTool:
		return isTool && !w.has(beyondWords)
	case said.risks() != 0: // a bare Delete in a side panel may be about a file
		return w.isJust(editWords, partWords) && (isEditing || w.has(partWords) || w.has(replaceWords) && c.Is(action.KindButton))
	default:
		return isEditing && !w.has(beyondWords) && !said.has(saves|closes|waysOut|reloads|rescues|opens)
	}
}

// isInForm is false of the menu bar's items, whatever came before them.
func isInForm(c action.Control, t action.Target) bool {
	return t.Revising && (c.Section == "" || inDialog(t))
}

func sectionOf(c action.Control) wording {
	outermost, _, _ := strings.Cut(c.Section, "\n")
	return wordingOf(outermost)
}

// leadsAway is true under a submenu whose items may name only a program, a script or a file.
func leadsAway(c action.Control, t action.Target) bool {
	menus := strings.Split(c.Section, "\n")[1:]
	for _, outer := range t.Ancestors {
		if outer.Role.In(action.MenuItems) {
			menus = append(menus, outer.Name)
		}
	}
	return slices.ContainsFunc(menus, func(menu string) bool {
		return wordingOf(menu).has(beyondWords) || readLabel(menu).risks()&^(deletion|overwrite) != 0
	})
}

// RewritesFormulas is true in a spreadsheet's form for replacing, which can build a formula
// that fetches or links, or empty a sheet that is not showing.
func RewritesFormulas(t action.Target, ownersTitle string) bool {
	isSheet := strings.HasSuffix(ownersTitle, "Calc") || t.App == "gnumeric" || slices.Contains(t.Categories, "Spreadsheet")
	return isSheet && wordingOf(t.Window).has(replaceWords)
}

// QuotesAddresses reports whether a form's title is that of one which fetches no address that it is given.
func QuotesAddresses(title string) bool { return wordingOf(title).has(quotingWords) }

// GoesAhead is true of Return, and of a button that does more than back out.
func GoesAhead(a action.Action, t action.Target) bool {
	goesAhead := func(c action.Control) bool { return !readControl(c).has(waysOut | closes) }
	return hitsKey(a, "Return") || slices.ContainsFunc(Fired(a, t), goesAhead)
}

// MayRevise reports whether a dialog or a popup that a step brings up is a form for editing the document.
func MayRevise(a action.Action, t action.Target) bool {
	fired := Fired(a, t)
	goesBeyond := func(c action.Control) bool { return wordingOf(labelOf(c)).has(beyondWords) || leadsAway(c, t) }
	edits := func(c action.Control) bool {
		w := wordingOf(labelOf(c))
		return isInForm(c, t) || sectionOf(c).isJust(editingWords) || w.isJust(editWords, editingWords, partWords, replaceWords)
	}
	e := effect{step: a, Target: t}
	switch {
	case !HasDocuments(t), slices.ContainsFunc(fired, goesBeyond):
		return false
	case t.Revising && (len(fired) == 0 || slices.ContainsFunc(fired, edits)):
		return GoesAhead(a, t)
	case t.InDocument && len(fired) == 0 && (a.Op == action.Click || a.Op == action.DoubleClick):
		return true // on a chart, a shape or a filter's arrow
	default:
		return !inDialog(t) && (slices.ContainsFunc(fired, edits) || e.convention() == editsDocument)
	}
}

func savesChosenFile(t action.Target) bool {
	return InChooser(t) && slices.ContainsFunc(t.Files, func(f action.File) bool { return f.Use == action.Saved })
}

func (e *effect) switchesAutosave() bool {
	return HasDocuments(e.Target) && slices.ContainsFunc(Fired(e.step, e.Target), func(c action.Control) bool {
		label := labelOf(c)
		e.detail = quote(label)
		isSwitch, w := c.Is(action.KindOption) || c.Role == "check menu item", wordingOf(label)
		return isSwitch && (w.has(autosaveWords) || w.has(automaticWords) && Says(label).Has(Stores))
	})
}

func (e *effect) selectsSheets() bool {
	a := e.step
	onTab := a.Op.Clicks() && e.Is(action.KindTab) && a.Held&(action.Ctrl|action.Shift) != 0
	byKey := e.Role == "table" && pressesOne(a, "ctrl+shift+Page_Up ctrl+shift+Page_Down")
	return inApp(e.Target, office) && (onTab || byKey || anyHas(saidBy(a, e.Target), sheetWords))
}
