package risk_test

import (
	"testing"

	"guard/action"
	"guard/risk"
)

func TestClicksAreJudgedByRole(t *testing.T) {
	check(t, []example{
		{action.Action{Op: action.Move}, on("", "", blind), "ordinary"},
		{action.Action{Op: action.Scroll}, on("", "", blind), "ordinary"},
		{click, on("", "", blind), "unknown"},
		{click, on("", "Cancel", blind), "unknown"},
		{click, on("", "Erase", blind), "delete unknown"},
		{click, on("terminal", "", blind), "ordinary"},
		{click, on("button", "Erase"), "delete"},
		{click, on("push button", "", described("Erase the note")), "delete"},
		{click, on("push button", "", described("Zoom in")), "ordinary"},
		{click, on("menu", "Erase"), "ordinary"},
		{click, on("menu item", "Format", under("menu bar", "")), "ordinary"},
		{click, on("entry", "Erase"), "ordinary"},
		{click, on("table cell", "Delete me"), "ordinary"},
		{click, on("table cell", "Delete me", web), "ordinary"},
		{click, on("table cell", "Delete me", web, clickable), "delete"},
		{click, on("section", "", web, clickable), "unknown"},
		{click, on("static", "Erase", web, func(t *action.Target) {
			t.Ancestors = []action.Control{{Role: "section", Clickable: true}}
		}), "delete"},
		{click, on("label", "Erase"), "delete"},
		{click, on("image", "", under("filler", ""), under("push button", "Erase")), "delete"},
		{click, on("label", "Erase", under("list item", ""), under("list box", "")), "delete"},
		{click, on("list item", "Zork", under("popup menu", "")), "unknown"},
		{click, on("link", "Billing", web), "ordinary"},
		{click, on("drawing area", "Zoom"), "unknown"},
		{click, on("window decoration", ""), "unknown"},
		{click, on("desktop", ""), "ordinary"},
		{click, on("menu item", "Paste", in("konsole", "")), "execute"},
		{doubleClick, on("title bar", ""), "ordinary"},
		{doubleClick, on("push button", "Erase"), "delete"},
		{rightClick, on("table cell", "Delete me"), "ordinary"},
		{rightClick, on("push button", "Zork"), "ordinary"},
		{rightClick, on("push button", "Erase"), "delete"},
		{rightClick, on("menu item", "Zork"), "unknown"},
		{rightClick, on("terminal", ""), "execute"},
		{action.Action{Op: action.Launch}, action.Target{Installed: true}, "ordinary"},
		{action.Action{Op: action.Launch}, action.Target{}, "execute"},
		{action.Action{}, on("label", ""), "unknown"},
	})
}

func TestPixelsOnlyRaiseRisk(t *testing.T) {
	pixels := func(t *action.Target) { t.FromPixels = true }
	check(t, []example{
		{click, on("", "Cancel", blind, pixels), "unknown"},
		{click, on("push button", "Cancel", pixels), "unknown"},
		{click, on("", "Erase", blind, pixels), "delete unknown"},
		{click, on("drawing area", "Buy now", pixels), "purchase unknown"},
		{click, on("terminal", "Erase", blind, pixels), "delete"},
		{click, on("terminal", "password", blind, pixels), "ordinary"},
	})
}

func TestDrags(t *testing.T) {
	check(t, []example{
		{drag, on("text", "", droppedOn(on("text", ""))), "ordinary"},
		{drag, on("text", "", droppedOn(on("text", "", in("other", "")))), "unknown"},
		{drag, on("scroll bar", ""), "ordinary"},
		{drag, on("title bar", ""), "ordinary"},
		{drag, on("slider", "Slide to pay"), "purchase"},
		{drag, on("icon", "a.txt"), "unknown"},
		{drag, on("icon", "a.txt", droppedOn(on("table cell", "Work"))), "unknown"},
		{drag, on("icon", "a.txt", droppedOn(on("table cell", "Wastebasket"))), "delete"},
		{drag, on("icon", "a.txt", droppedOn(on("terminal", ""))), "execute"},
		{drag, on("menu", "Edit", droppedOn(on("menu item", "Erase"))), "delete unknown"},
	})
}

func TestOpeningInAPaneGoesByTheStatusBar(t *testing.T) {
	for text, want := range map[string]string{
		`"Work"  |  folder`:                                      "ordinary",
		`"Work": folder`:                                         "ordinary",
		`"run.sh"  |  folder`:                                    "ordinary",
		`"a.txt"  |  12 bytes  |  plain text document`:           "ordinary",
		`"script.png"  |  4.0 KiB (4096 bytes)  |  PNG image`:    "ordinary",
		`"a.txt": 12 bytes plain text document`:                  "ordinary",
		`»a.txt«  |  12 Bytes  |  Einfaches Textdokument`:        "ordinary",
		`"run.sh"  |  18 bytes  |  shell script`:                 "execute",
		`"folder": 20 bytes shell script`:                        "execute",
		`"a"  |  folder"  |  20 bytes  |  shell script`:          "execute",
		`"a": folder": 20 bytes executable`:                      "execute",
		`"a.pdf"  |  59 bytes  |  desktop entry`:                 "execute",
		`"a.pdf" (a.desktop)  |  59 bytes`:                       "execute",
		`"a.deb"  |  1 kB  |  Debian package`:                    "execute",
		`"a.txt"  |  18 bytes  |  link to run.sh`:                "execute",
		`"a.txt"  |  18 bytes  |  link to document`:              "unknown",
		`"a.txt"  |  18 bytes  |  link to x"  |  folder`:         "unknown",
		`"a"  |  18 bytes  |  unknown`:                           "unknown",
		`"folder"`:                                               "unknown",
		`Selection: 2 folders  |  5 files: 3 kB`:                 "unknown",
		`2 folders  |  3 files: 45 bytes  |  Free space: 60 GiB`: "unknown",
		``: "unknown",
	} {
		pane := on("layered pane", "Icon view", files, status(text))
		t.Run(text, func(t *testing.T) {
			check(t, []example{{click, pane, "ordinary"}, {doubleClick, pane, want}, {key("Return"), pane, want}})
		})
	}
}

func TestOpeningAnItem(t *testing.T) {
	check(t, []example{
		{doubleClick, on("table cell", "Delete me.txt", files), "ordinary"},
		{doubleClick, on("table cell", "scripts", files, status(`"scripts"  |  folder`)), "ordinary"},
		{doubleClick, on("icon", "Setup.AppImage", files), "execute"},
		{doubleClick, on("icon", "a.zork", files), "unknown"},
		{doubleClick, on("table cell", "9 kB", files, selected("tool", "9 kB", "executable")), "execute"},
		{doubleClick, on("table cell", "tool", files, status(`"tool"  |  9 kB  |  executable`)), "execute"},
		{doubleClick, on("table cell", "run.sh", files, status(`"Work"  |  folder`)), "execute"},
		{doubleClick, on("table cell", "tool", files, status(`"Work"  |  folder`), selected("Work")), "unknown"},
		{doubleClick, on("list item", "Erase all"), "delete"},
		{doubleClick, on("list item", "Zork"), "unknown"},
		{click, on("menu item", "Open", files, status(`"run.sh"  |  18 bytes  |  shell script`)), "execute"},
	})
}

func TestSelects(t *testing.T) {
	for _, c := range []struct {
		target action.Target
		want   bool
	}{
		{on("table cell", "a"), true},
		{on("layered pane", "Icon view"), true},
		{on("image", "", under("list item", "a")), true},
		{on("push button", "Erase", under("list item", "a")), false},
		{on("list item", "a", web, clickable), false},
		{on("label", "a"), false},
		{on("", "", blind), false},
	} {
		if got := risk.Selects(c.target); got != c.want {
			t.Errorf("Selects(%+v) = %v", c.target, got)
		}
	}
}

func TestACalculatorsKeysOnlyDoSums(t *testing.T) {
	calculator := in("gnome-calculator", "Calculator")
	check(t, []example{
		{click, on("push button", "7", calculator), "ordinary"},
		{click, on("push button", "Clear Display", calculator), "ordinary"},
		{key("Return"), on("entry", "", calculator), "ordinary"},
		{click, on("push button", "Clear History", calculator), "delete"},
		{click, on("push button", "Delete", calculator, dialog("Variables", "Delete x?")), "delete"},
		{click, on("push button", "7", in("qalculate-gtk", "Qalculate!")), "unknown"},
		{key("Return"), on("entry", "", in("qalculate-gtk", "Qalculate!")), "unknown"}, // it has a function that runs commands
	})
}

func TestTheTrashIsAPlaceOnlyUnderGo(t *testing.T) {
	menu := func(name string) detail { return func(t *action.Target) { t.Section = name } }
	check(t, []example{
		{click, on("menu item", "Trash", files, menu("Go")), "ordinary"},
		{click, on("menu item", "Trash", files, menu("Edit")), "delete"},
		{click, on("menu item", "Empty Trash", files, menu("Go")), "delete"},
		{click, on("menu item", "Trash", in("claws-mail", "Inbox"), menu("Go")), "delete"},
	})
}
