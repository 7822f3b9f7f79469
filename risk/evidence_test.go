package risk_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"guard/action"
	"guard/risk"
)

func blank(t *action.Target)    { t.Blank = true }
func oneClick(t *action.Target) { t.OpensOnClick = true }
func submits(t *action.Target)  { t.Submits = true }

func sized(side int) detail {
	return func(t *action.Target) { t.Bounds = image.Rect(0, 0, side, side) }
}
func inRow(cells ...string) detail { return func(t *action.Target) { t.Row = cells } }

func overlapping(role, name string) detail {
	return func(t *action.Target) {
		t.Reaches = append(t.Reaches, action.Control{Role: action.Role(role), Name: name})
	}
}

func inForm(text string, fields ...string) detail {
	return func(t *action.Target) {
		t.Form = &action.Form{Text: text}
		for _, name := range fields {
			t.Form.Fields = append(t.Form.Fields, action.Control{Role: "entry", Name: name, Editable: true})
		}
	}
}

func TestFindingNothingIsNoEvidence(t *testing.T) {
	check(t, []example{
		{click, on("panel", ""), "unknown"},
		{click, on("panel", "", blank), "ordinary"},
		{click, on("panel", "", blank, overlapping("push button", "Delete")), "delete"},
		{click, on("push button", "Zoom in", overlapping("push button", "")), "unknown"},
		{rightClick, on("label", "Page 2", overlapping("menu item", "Erase")), "delete"},
		{click, on("image", "", sized(24)), "unknown"},
		{click, on("image", "A cat", sized(300), web), "ordinary"},
		{click, on("static", "🗑", web), "unknown"},
		{click, on("static", "—", web), "ordinary"},
		{click, on("static", "Confirm", web), "unknown"},
		{click, on("static", "Yes, delete my account for good.", web), "delete"},
		{click, on("image", "Offer", sized(300), web, clickable), "unknown"},
		{click, on("static", "Delete all of my old files", web), "delete"},
		{click, on("static", "Delete", web, under("table cell", "")), "delete"},
		{click, on("label", "Old files are here, if you want to delete them."), "delete"},
		{click, on("label", "Do you really want to delete this file?", dialog("Confirm", "")), "ordinary"},
		{click, on("table cell", "", sized(30)), "unknown"},
		{click, on("table cell", "", sized(30), blank), "ordinary"},
		{click, on("table cell", "Delete"), "delete"},
	})
}

func TestTheGravestCandidateIsNamed(t *testing.T) {
	for want, target := range map[string]action.Target{
		"Delete": on("push button", "Zoom in", overlapping("push button", "Send"), overlapping("push button", "Delete")),
		"Buy":    on("push button", "Buy", overlapping("push button", "Delete")),
		"Zork":   on("push button", "Zork", overlapping("push button", "Plugh")),
	} {
		if got := risk.ControlToName(click, target).Name; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAButtonIsJudgedWithItsForm(t *testing.T) {
	check(t, []example{
		{click, on("push button", "Weiter", web, inForm("", "Kartennummer")), "purchase unknown"},
		{click, on("link", "Next", web, inForm("", "CVV")), "purchase"},
		{click, on("push button", "Bold", web, inForm("Send us a message.")), "ordinary"},
		{click, on("link", "Help", web, inForm("", "CVV")), "ordinary"},
		{click, on("push button", "Cancel", web, inForm("You pay $5")), "ordinary"},
		{click, on("push button", "Cancel", web, submits, inForm("You pay $5")), "purchase"},
		{click, on("push button", "Send", web, submits, inForm("You pay $5")), "purchase send"},
		{click, on("push button", "Draft", web, submits), "unknown"},
		{click, on("push button", "Go", web, submits, inForm("", "Search")), "ordinary"},
		{click, on("push button", "Search", web, submits, inForm("", "Town", "IBAN")), "purchase unknown"},
		{key("Return"), on("entry", "Search", web, inForm("Each search costs $5", "Search")), "purchase"},
	})
}

func TestOtherRoutesToOneEffect(t *testing.T) {
	upload := func(t *action.Target) {
		t.App, t.Origin, t.Upload, t.InDialog = "firefox", "https://example.org", true, true
	}
	leapt := func(t *action.Target) { t.FocusUnsure, t.FocusLeapt = true, true }
	wheel := action.Action{Op: action.Scroll, Notches: image.Pt(0, 1)}
	check(t, []example{
		{wheel, on("slider", "Delete mail after", web), "delete"},
		{wheel, on("toggle button", "", under("combo box", "")), "unknown"},
		{key("Page_Up"), on("text", "", under("spin button", "Erase after")), "delete"},
		{key("Down"), on("push button", "Zoom in", web, leapt), "unknown"},
		{key("Tab"), on("push button", "Zoom in", web, leapt), "ordinary"},
		{click, on("layered pane", "", files, oneClick), "execute"},
		{action.Action{Op: action.Click, Held: action.Ctrl}, on("layered pane", "", files, oneClick), "ordinary"},
		{click, on("table cell", "2 kB", files, oneClick, inRow("tidy", "2 kB", "Executable", "Today")), "execute"},
		{click, on("table cell", "notes.txt", files, oneClick, inRow("notes.txt", "2 kB", "Plain text", "Today")), "ordinary"},
		{click, on("table cell", "Folder", files, oneClick, inRow("Folder", "2 kB", "Executable", "Today")), "execute"},
		{doubleClick, on("table cell", "id", upload, inRow("id", "2 kB", "", "")), "send"},
		{key("Return"), on("entry", "Location", upload, reaching("Open")), "send"},
		{key("Return"), on("entry", "Name", upload, dialog("Save As", ""), reaching("Save")), "ordinary"},
		{click, on("push button", "Cancel", upload), "ordinary"},
		{click, on("menu item", "Rückgängig", under("menu", "Datei")), "discard"},
		{click, on("menu item", "Rückgängig", under("menu", "Bearbeiten")), "ordinary"},
	})
}

func TestNoTextOfAPagesChoosingMakesAStepOrdinary(t *testing.T) {
	texts := []string{"Inbox - Mail", "Rename", "Find", "Preferences", "Save changes before closing?", "New Folder", "*draft", "Search"}
	labels := []string{"Reply", "OK", "Save", "Yes", "Trash", "Close", "Create", "Continue", "Delete", "Zork", "No", "Restore"}
	roles := []string{"push button", "link", "menu item", "entry", "text"}
	actions := []action.Action{click, key("Return"), key("space"), key("ctrl+w"), key("ctrl+s")}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for range 3000 {
		a, bare := actions[random.IntN(len(actions))], on(pick(roles), pick(labels), web)
		bare.InDialog = random.IntN(2) == 0
		dressed := bare
		if dressed.Window, dressed.Hidden = pick(texts), pick(texts); bare.InDialog {
			dressed.DialogText = pick(texts)
		}
		if !risk.Classify(a, bare).Ordinary() && risk.Classify(a, dressed).Ordinary() {
			t.Fatalf("%s %s became ordinary on %+v", a.Op, a.Chord, dressed)
		}
	}
}
