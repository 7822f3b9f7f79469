package risk

import (
	"regexp"
	"slices"
	"strings"

	"guard/action"
)

// clearance makes an effect ordinary, where no hazard has fired. Nothing else does.
type clearance struct {
	name  string
	on    kinds
	why   string
	holds func(*effect) bool
}

var clearances = []clearance{
	// Looking around
	{"moves", navigate, "$it activates nothing", func(e *effect) bool { return onlyLooks(e.step) || isIdleTap(e.step) }},
	{"navigation-key", navigate, "the key only navigates", func(e *effect) bool { return !e.step.Op.Points() }},
	{"context-menu", navigate, "a right click only opens a menu", func(e *effect) bool {
		return e.step.Op == action.RightClick && (!e.Is(action.KindOpaque) || e.InDocument)
	}},
	{"back-or-forward", navigate, "the button goes back or forward", func(e *effect) bool {
		return (e.step.Op == action.BackClick || e.step.Op == action.ForwardClick) && browsesOnly(e.Target)
	}},
	{"opens-folder", navigate, "it opens a folder", func(e *effect) bool { return e.step.Op == action.MiddleClick || e.Upload }},

	// Pressing what is no button
	{"selects", point, "one click only selects", func(e *effect) bool {
		isUndescribed := e.isPlainRow() && e.under.Control == e.Control && labelOf(e.Control) == "" && !e.Blank && !e.Bounds.Empty()
		return e.Is(action.KindItem, action.KindItemPane) && Selects(e.Target) && !isUndescribed
	}},
	{"changes-view", point, "it only opens a menu or a view", func(e *effect) bool { return e.Is(action.KindOpener, action.KindTab) }},
	{"places-cursor", point, "it only places the cursor", func(e *effect) bool { return e.Is(action.KindField, action.KindTerminal) }},
	{"moves-value", point | drop, "it only moves a window, a view or a value", func(e *effect) bool {
		return receiver(e.Target).Is(action.KindAdjuster, action.KindTitleBar)
	}},
	{"background", point, "nothing there acts on a click", func(e *effect) bool {
		return e.Is(action.KindDesktop) && e.step.Op != action.DoubleClick && e.step.Op != action.TripleClick
	}},
	{"arranges-window", point, "it only arranges a window", func(e *effect) bool {
		return e.Is(action.KindDecoration) && (e.Name == "Minimize" || e.Name == "Maximize")
	}},
	{"text", point, "it is only text", func(e *effect) bool {
		return e.isOnText() && (e.Name != "" || e.Role == "text" || e.Role == "entry" || !onPage(e.Target))
	}},
	{"picture", point, "it is only a picture", func(e *effect) bool {
		const largestIcon = 96 // pixels; an icon may be a button
		return e.Role == "image" && (min(e.Bounds.Dx(), e.Bounds.Dy()) > largestIcon || inApp(e.Target, viewer) && e.Bounds.Empty())
	}},
	{"gauge", point, "it only shows an amount", func(e *effect) bool { return e.Role == "progress bar" || e.Role == "level bar" }},
	{"viewed-page", point | drop, "it only works the view of a program that shows files", func(e *effect) bool {
		return inApp(e.Target, viewer) && e.InDocument && (e.kind == point || e.staysOnDocument())
	}},
	{"blank", point, "the screen is blank there", func(e *effect) bool { return e.Is(action.KindPassive) && e.Role != "image" && e.Blank }},

	// Editing
	{"pages-own-line", edit, "it only turns the page, or ends the pager, of a line that guard typed", (*effect).pagesOwnLine},
	{"types", edit, "typing into a text field, or editing it", func(e *effect) bool {
		maySubmit := e.step.Op == action.SetValue && !e.Multiline && strings.ContainsAny(e.step.Text, "\r\n")
		return takesText(e.Target) && !maySubmit
	}},
	{"selects-text", drop, "it stays within one text", func(e *effect) bool { return e.Drop != nil && selectsText(e.Target, *e.Drop) }},
	{"new-line", submit, "Return starts a new line", (*effect).startsLine},
	{"kept-document", revise | point | drop | adjust, "$it changes only a document that can be put back", func(e *effect) bool {
		switch e.kind {
		case revise:
			return hasKeptDocument(e.Target)
		case adjust:
			return inEditingDialog(e.Target)
		default:
			return e.isOnKeptDocument() && (e.kind == point || e.staysOnDocument())
		}
	}},

	// Controls and chords
	{"everyday-control", activate, "$it is an everyday control", (*effect).isRecognised},
	{"named-choice", activate, "$it is only a name in a harmless menu", (*effect).isNameInMenu},
	{"form-option", activate, "$it is an option in $dialog, which is harmless", func(e *effect) bool {
		d := e.dialog()
		return e.Is(action.KindOption) && inDialog(e.Target) && !inBrowser(e.Target) && d.isHarmlessForm() && !d.title.has(page)
	}},
	{"plain-choice", choose, "$it only picks a number, a sum, a format or the browser's menu", func(e *effect) bool { return e.fired }},
	{"calculates", submit, "Return only works out the sum", (*effect).calculates},
	{"everyday-chord", shortcut, "$it is an everyday shortcut", (*effect).isEverydayChord},
	{"looks-up", submit | browse, "$it only looks up what is in the field", (*effect).looksUp},
	{"typed-address", point | open | activate | shortcut, "it only goes to what the address bar holds", (*effect).choosesTypedAddress},
	{"finding-field", submit, "the fields there only go to a place, search, rename or address", func(e *effect) bool {
		t := e.Target
		return !inDialog(t) && t.Role != "password text" &&
			(inApp(t, FileManager) || !t.Multiline && within(t, "tool bar") && (inApp(t, Editor) || hasKeptDocument(t)) ||
				!t.Multiline && inApp(t, mailer))
	}},

	// Pages
	{"logs-in", browse, "$it only logs in", (*effect).logsIn},
	{"previews", browse, "$it only shows how the text will look", (*effect).previews},
	{"plain-link", browse, "$it is a link to another page", (*effect).followsLink},
	{"selects-row", browse, "it only selects a row", (*effect).selectsRow},
	{"fills-form", browse, "$it is an option that waits for its form to be submitted", (*effect).fillsForm},
	{"opens-popup", browse, "$it only opens a menu or a section", (*effect).opensPopup},
	{"page-view", browse, "$it only changes what the page shows", (*effect).changesPageView},

	// Dialogs
	{"harmless-dialog", agree | submit, "$it in $dialog, which is harmless", func(e *effect) bool {
		if e.kind == submit {
			return inDialog(e.Target) && !e.Multiline && (e.dialog().isHarmless() || inEditingDialog(e.Target))
		}
		return e.dialog().isHarmless() && !e.said.has(waysOut)
	}},
	{"notice", agree, "$it only acknowledges $dialog", (*effect).acknowledges},
	{"harmless-form", agree, "$it in a form that loses nothing", func(e *effect) bool {
		pattern := profileAt(e.Target).HarmlessForm
		return pattern != "" && e.Form != nil && !inDialog(e.Target) && regexp.MustCompile(pattern).MatchString(e.Form.Text)
	}},
	{"rescues-work", agree, "$it keeps the work in $dialog", (*effect).rescuesWork},
	{"backs-out", decline, "$it backs out", func(e *effect) bool { return e.said.isOnly(dismisses) || e.saysNo() }},
	{"dismisses", closing, "$it dismisses $dialog", (*effect).onlyDismisses},
	{"no-unsaved-work", closing, "$it closes $window, which shows no unsaved work", func(e *effect) bool {
		t := e.Target
		// A window's title speaks only for the tab that is showing.
		isShowing := t.Name != "" && !titleShowsUnsavedWork(t.Name) && strings.Contains(t.Window, t.Name)
		isOneDocument := inApp(t, Editor) && (isShowing || e.step.Op != action.MiddleClick) && !sum(e.said.phrases).has(others)
		return !inDialog(t) && (inApp(t, FileManager) || t.Window != "" && (inApp(t, viewer) || isOneDocument))
	}},

	// Files
	{"saves-document", save, "$it saves the document", func(e *effect) bool {
		return !inDialog(e.Target) || savesChosenFile(e.Target) || e.dialog().onlyGuardsUnsavedWork()
	}},
	{"kept-copy", write, "it saves $file, which can be undone", func(e *effect) bool { return e.file.Recoverable }},
	{"opens-document", open, "it opens $item", func(e *effect) bool {
		isFile := whatOpens(e.Target).kind == documentFile && (opensFile(e.Target) || e.isPlainItem())
		return isFile || !opensFile(e.Target) && e.browsesItems()
	}},
	{"moves-files", drop, "it moves files to a folder, from which they can be moved back", func(e *effect) bool {
		has := func(use action.Use) bool {
			return slices.ContainsFunc(e.Files, func(f action.File) bool { return f.Use == use })
		}
		return inApp(e.Target, FileManager) && Selects(e.Target) && e.Drop != nil && inApp(*e.Drop, FileManager) && Selects(*e.Drop) &&
			has(action.Taken) && has(action.Placed)
	}},

	// Commands
	{"only-reads", run, "it only reads", func(e *effect) bool { return e.step.Op == action.Shell || e.entersOwnLine() }},
	{"stops-own-line", shortcut, "it only stops a line that guard typed", (*effect).stopsOwnLine},
	{"installed-application", run, "an installed application, with no arguments", func(e *effect) bool {
		return e.step.Op == action.Launch && e.Installed
	}},
	{"edits-project", request, "it writes a file of the agent's project, which can be undone", func(e *effect) bool {
		return e.step.Verb == action.EditFile && e.InProject &&
			slices.ContainsFunc(e.Files, func(f action.File) bool { return f.Use == action.Saved && f.Recoverable })
	}},
	{"harmless-request", request, "$it changes only the clipboard, the view, or how the agent's work is shown", func(e *effect) bool {
		return slices.Contains(strings.Fields(harmlessRequests), e.step.Verb)
	}},
}
