package risk_test

import (
	"testing"

	"guard/action"
	"guard/risk"
)

func showing(app string, kept bool) detail {
	return func(t *action.Target) {
		t.App, t.Files = app, []action.File{{Path: "/home/ann/a", Use: action.Shown, Recoverable: kept}}
	}
}

func inMenu(name string) detail   { return func(t *action.Target) { t.Section = name } }
func onDocument(t *action.Target) { t.InDocument = true }
func revising(t *action.Target)   { t.Revising = true }

func TestAnEditIsOrdinaryOnlyWithAKeptCopy(t *testing.T) {
	for _, e := range []example{
		{click, on("menu item", "Zork", inMenu("Format")), "unknown"},
		{click, on("menu item", "Delete Rows"), "delete"},
		{click, on("push button", "Replace All"), "overwrite"},
		{click, on("push button", "OK", dialog("Zork", "Plugh:"), revising), "unknown"},
		{key("Delete"), on("canvas", "", onDocument), "delete"},
		{drag, on("canvas", "", onDocument, droppedOn(on("canvas", "", onDocument, in("soffice.bin", "")))), "unknown"},
	} {
		kept, unkept := e, e
		showing("soffice.bin", true)(&kept.target)
		showing("soffice.bin", false)(&unkept.target)
		kept.want = "ordinary"
		check(t, []example{kept, unkept})
	}
}

func TestAKeptCopyClearsNothingBeyondItsDocument(t *testing.T) {
	kept := showing("soffice.bin", true)
	check(t, []example{
		{click, on("menu item", "Zork", kept, inMenu("Tools")), "unknown"},
		{click, on("menu item", "Zork", kept), "unknown"},
		{click, on("menu item", "Delete", kept), "delete"},
		{click, on("menu item", "Delete Sheet...", kept, inMenu("Sheet")), "delete"},
		{click, on("menu item", "Run Macro", kept, inMenu("Edit")), "execute"},
		{click, on("menu item", "Zork Preferences Zork", kept, inMenu("Edit")), "unknown"},
		{click, on("menu item", "Zork", kept, inMenu("Edit"), under("menu", "Send Selection to")), "unknown"},
		{click, on("menu item", "Zork", kept, inMenu("Tools"), revising), "unknown"},
		{click, on("menu item", "Zork", kept, inMenu("Edit\nFormat\nSend Selection to")), "unknown"},
		{action.Action{Op: action.Click, Held: action.Ctrl}, on("table cell", "A1", kept, onDocument), "unknown"},
		{click, on("push button", "OK", kept, dialog("Zork", "Plugh:")), "unknown"},
		{click, on("push button", "Yes", kept, dialog("Calc", "Delete the sheet?"), revising), "delete"},
		{click, on("push button", "Send", kept, dialog("Zork", "Plugh:"), revising), "send"},
		{drag, on("canvas", "", kept, onDocument, droppedOn(on("terminal", ""))), "execute"},
		{click, on("menu item", "Zork", showing("sketcher", true), inMenu("Format")), "unknown"},
		{click, on("push button", "Use Word Format!"), "ordinary"},
	})
	for label, want := range map[string]bool{"Cells…": true, "Preferences": false} {
		if got := risk.MayRevise(click, on("menu item", label, kept, inMenu("Edit"))); got != want {
			t.Errorf("%s brings up an editing form: %v", label, got)
		}
	}
}

func TestAMenuMaySayWhatIsDoneWithAName(t *testing.T) {
	mail := in("thunderbird", "Inbox")
	check(t, []example{
		{click, on("menu item", "Zork", mail, under("menu", "Local"), under("menu", "Move To")), "ordinary"},
		{click, on("menu item", "Trash", mail, under("menu", "Move To")), "delete"},
		{click, on("menu item", "Deleted Items", mail, under("menu", "Move To")), "delete"},
		{key("s"), on("push button", "Cancel", mail, dialog("Mail", "Send this message?")), "unknown"},
		{click, on("menu item", "Zork", mail, under("menu", "Send To")), "unknown"},
		{click, on("menu item", "Zork", web, under("menu", "Move To")), "unknown"},
	})
}

func TestADragMovesFilesOnlyBetweenKnownPlaces(t *testing.T) {
	moving := func(to string) detail {
		return func(t *action.Target) {
			t.Files = []action.File{{Path: "/home/ann/a.txt", Use: action.Taken}, {Path: to, Use: action.Placed}}
		}
	}
	folder := droppedOn(on("table cell", "Work", files))
	check(t, []example{
		{drag, on("table cell", "a.txt", files, folder, moving("/home/ann/Work/a.txt")), "ordinary"},
		{drag, on("table cell", "a.txt", files, folder, moving("")), "unknown"},
		{drag, on("table cell", "a.txt", files, folder), "unknown"},
		{drag, on("table cell", "a.txt", files, droppedOn(on("table cell", "Trash", files)), moving("/home/ann/Trash/a.txt")), "delete"},
	})
}

func TestAProgramIsKnownByItsMenuEntryOnlyWhereThatIsPlain(t *testing.T) {
	entry := func(categories ...string) detail { return func(t *action.Target) { t.Categories = categories } }
	kept := showing("sketcher", true)
	check(t, []example{
		{click, on("canvas", "", kept, onDocument, entry("Graphics", "RasterGraphics")), "ordinary"},
		{click, on("canvas", "", onDocument, entry("Viewer")), "ordinary"},
		{click, on("canvas", "", onDocument, entry("Viewer", "RemoteAccess")), "unknown"},
		{click, on("canvas", "", kept, onDocument, entry("Game")), "unknown"},
		{key("Delete"), on("canvas", "", kept, onDocument, entry("2DGraphics", "Viewer")), "delete"},
		{click, on("canvas", "", kept, onDocument, entry("Office")), "ordinary"},
		{click, on("canvas", "", showing("sketcher", false), onDocument, entry("Office")), "unknown"},
		{click, on("canvas", "", kept, onDocument, entry("Office", "Finance")), "unknown"},
		{action.Action{Op: action.Click, Held: action.Ctrl}, on("canvas", "", kept, onDocument, entry("Office")), "unknown"},
		{key("F9"), on("canvas", "", kept, onDocument, entry("Office")), "unknown"},
		{key("F9"), on("canvas", "", kept, onDocument, entry("Spreadsheet", "Office")), "ordinary"},
	})
	if risk.MayDraw(on("", "", entry("Utility", "TextEditor"))) {
		t.Error("vi's window is taken for a canvas")
	}
}

func TestANoticeIsAcknowledged(t *testing.T) {
	alone := func(t *action.Target) { t.OneWayOut = true }
	check(t, []example{
		{click, on("push button", "OK", dialog("Notes", "The list has no more items."), alone), "ordinary"},
		{click, on("push button", "OK", dialog("Notes", "The list has no more items.")), "unknown"},
		{click, on("push button", "OK", dialog("Notes", "Your notes will be erased."), alone), "delete"},
		{click, on("push button", "OK", dialog("Notes", "The list has no more items."), alone, web), "unknown"},
	})
}
