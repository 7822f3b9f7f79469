package risk_test

import "testing"

func TestKeysAreJudgedByWhatTheyReach(t *testing.T) {
	erase := dialog("Notes", "Erase 3 notes?")
	check(t, []example{
		{key("Return"), on("push button", "Cancel", erase, reaching("Erase")), "ordinary"},
		{key("Return"), on("push button", "OK", erase), "delete"},
		{key("Return"), on("check box", "Show details", erase, reaching("Erase")), "delete"},
		{key("Return"), on("label", "", erase), "delete"},
		{key("space"), on("push button", "Erase"), "delete"},
		{typing(" "), on("push button", "Erase"), "delete"},
		{typing("a b"), on("push button", "Erase"), "delete unknown"},
		{key("space"), on("document web", "", web), "ordinary"},
		{key("e"), on("document web", "", web), "unknown"},
		{key("e"), on("menu item", "Copy", reaching("Erase")), "delete"},
		{key("alt+e"), on("push button", "Cancel", erase), "delete"},
		{key("alt+c"), on("push button", "Erase", erase, reaching("Cancel")), "ordinary"},
		{key("ctrl+b"), on("text", "", reaching("Publish")), "publish"},
		{key("ctrl+k"), on("text", "", reaching("Insert link")), "ordinary"},
		{key("ctrl+k"), on("text", ""), "unknown"},
		{key("ctrl+-"), on("text", ""), "ordinary"},
		{key("ctrl++"), on("text", ""), "ordinary"},
		{key("cmd+c"), on("text", ""), "ordinary"},
		{key("cmd+BackSpace"), on("entry", "Save As"), "delete"},
		{key("BackSpace"), on("document frame", "", in("Preview", "a.pdf")), "delete"},
		{key("Escape"), on("terminal", ""), "unknown"},
		{key("super+c"), on("text", ""), "unknown"},
		{key("Delete"), on("text", ""), "ordinary"},
		{key("Delete"), on("layered pane", "", files), "delete"},
		{key("cmd+BackSpace"), on("icon", "a", in("Finder", "")), "delete"},
		{key("Escape"), on("push button", "Erase", erase), "ordinary"},
		{key("Escape"), on("", "", blind), "unknown"},
		{key("Tab"), on("push button", "Erase", unsure), "ordinary"},
		{key("space"), on("push button", "Cancel", unsure), "unknown"},
		{key("space"), on("push button", "Erase", unsure), "delete unknown"},
		{typing("a"), on("text", "", unsure), "unknown"},
	})
}

func TestReturnInAField(t *testing.T) {
	check(t, []example{
		{key("Return"), on("entry", "Search mail", web), "ordinary"},
		{key("Return"), on("entry", "Address and search bar", in("chromium", "")), "ordinary"},
		{key("Return"), on("entry", "Address", web), "unknown"},
		{key("Return"), on("entry", "Search", web, reaching("Search", "Buy")), "purchase"},
		{key("Return"), on("entry", "Search or run a command"), "execute"},
		{key("Return"), on("entry", "Message the team"), "send"},
		{key("Return"), on("entry", "Add a comment"), "publish"},
		{key("Return"), on("entry", ""), "unknown"},
		{key("Return"), on("entry", "", in("mousepad", "a"), under("tool bar", "")), "ordinary"},
		{key("Return"), on("entry", "", in("kate", "a")), "unknown"},
		{key("Return"), on("entry", "", dialog("New Folder", "Name:")), "ordinary"},
		{key("Return"), on("entry", "", dialog("New Folder", "Name:"), reaching("Create")), "ordinary"},
		{key("Return"), on("entry", "Name", dialog("Project", "Type its name to erase it.")), "delete"},
		{key("Return"), on("text", ""), "ordinary"},
		{key("Return"), on("text", "Message body"), "ordinary"},
		{key("Return"), on("text", "Type a message", web), "send"},
		{key("Return"), on("text", "", in("slack", "")), "send"},
		{key("shift+Return"), on("text", "Type a message", web), "ordinary"},
		{key("ctrl+Return"), on("text", "", in("geary", "")), "send"},
	})
}

func TestTerminal(t *testing.T) {
	xterm := on("terminal", "", blind)
	examples := []example{{typing("rm -r x"), xterm, "ordinary"}}
	for want, chords := range map[string][]string{
		"ordinary": {"a", "Up", "Tab", "BackSpace", "ctrl+l"},
		"execute":  {"Return", "shift+Return", "alt+Return", "ctrl+m", "ctrl+j", "ctrl+o", "ctrl+shift+v", "shift+Insert", "cmd+v"},
		"discard":  {"ctrl+c", "ctrl+d"},
		"unknown":  {"F8", "super+a"},
	} {
		for _, chord := range chords {
			examples = append(examples, example{key(chord), xterm, want})
		}
	}
	check(t, examples)
}

func TestAFieldsPurposeShowsThroughALongerPhrase(t *testing.T) {
	for _, name := range []string{"Location Bar", "Search box", "Barre d'adresse", "Barra de pesquisa", "Адресная строка", "検索ボックス", "地址栏"} {
		check(t, []example{{key("Return"), on("entry", name, in("sketcher", "")), "ordinary"}})
	}
	check(t, []example{
		{key("Return"), on("text", "编写评论", in("evolution", "")), "publish"},
		{key("Return"), on("text", "Ligne de commande", in("evolution", "")), "execute"},
		{key("Return"), on("text", "Corps du message", in("evolution", "")), "ordinary"},
	})
}
