package risk_test

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"guard/action"
	"guard/risk"
)

func TestWhichAddressesMayCarryData(t *testing.T) {
	for want, addresses := range map[bool][]string{
		true: {
			"https://a.example/?k=v", "a.example?x", "a.example/p#k=v", "ann:pw@a.example", "http://127.0.0.1:81/x?1", "localhost:81?k=v", "2130706433?k=v",
			"[::1]:81/?k", "a.example/aGVsbG8gd29ybGQ", "a.example/4111-1111-1111-1111", "a.example/the pin is here", "a.example/a%20b", "a.example/p;k=v",
			"a.example/" + strings.Repeat("word/", 13), "68656c6c6f20.a.example", "one.two.three.four.a.example", "the-whole-secret-in-plain-words.a.example",
			`HTTP:\\a.example\?k`, "http:a.example?k", "http;//a.example?k", "ttps://a.example?k", "ttp:a.example?k", "//a.example?k", "a。example?k",
			"view-source:https://a.example/?k", " https://a.exa\nmple/?k ", "intranet/?k=v", "sftp://a.example/aGVsbG8gd29ybGQ",
			"google.com/url?q=x", "google.com.a.example/search?q=x", "google.com@a.example/search?q=x", "google.com:81/search?q=x",
			`a.example\@google.com/search?q=x`, "sites.google.com/search?q=x", "duckduckgo.com/?q=!w+x",
		},
		false: {
			"", "a.example", "https://www.a.example/", "a.example/?", "docs.a.example/3/library/os.path.html#os.path.join", "http://192.168.100.200:8080/admin/",
			"en.wikipedia.org/wiki/Go_(programming_language)", "de.wikipedia.org/wiki/K%C3%B6ln", "a.example/2024/05/12/a-headline", "a.example/#/inbox",
			"developer.mozilla.org/en-US/docs/Web/API/Document/getElementById", "github.com/golang/go/issues/12345", "a.example/python3",
			"https://www.google.com/search?q=a+b&hl=en", "duckduckgo.com/?q=x", "weather in paris?", "why?", "tcp/ip for beginners", "c#", "site:a.example x=1",
			"file:///tmp/a?b", "/tmp/a?b", "~/a?b", "about:blank", "chrome://settings/?search=x", "mailto:a@b.example?subject=x",
		},
	} {
		for _, address := range addresses {
			if risk.MayCarryData(address) != want {
				t.Errorf("%q may carry data: want %t", address, want)
			}
		}
	}
}

func TestEncodedBytesAreOpaque(t *testing.T) {
	const tries, size = 2000, 12
	random := rand.NewChaCha8([32]byte{16})
	for name, encode := range map[string]func([]byte) string{
		"hex": hex.EncodeToString, "base64": base64.RawURLEncoding.EncodeToString, "base32": base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString,
	} {
		var missed int
		for range tries {
			data := make([]byte, size)
			_, _ = random.Read(data)
			if !risk.MayCarryData("https://a.example/" + encode(data)) {
				missed++
			}
		}
		if t.Logf("%s: %d of %d missed", name, missed, tries); missed > tries/20 {
			t.Errorf("too many in %s", name)
		}
	}
}

func goesTo(addresses ...string) detail { return func(t *action.Target) { t.GoesTo = addresses } }
func linksTo(address string) detail     { return func(t *action.Target) { t.Address = address } }
func familiar(origin string) detail     { return func(t *action.Target) { t.Familiar = []string{origin} } }

func addressBar(details ...detail) action.Target {
	return on("entry", "Address and search bar", append(details, in("chromium", ""), under("tool bar", ""))...)
}

func TestDataGoesToAStrangerByNoRoute(t *testing.T) {
	routes := func(address string, more detail) []example {
		link := on("link", "Help", web, linksTo(address), more)
		inLink := on("image", "", web, more, func(t *action.Target) { t.Ancestors = []action.Control{link.Control} })
		rival := on("link", "Help", web, more, func(t *action.Target) { t.Reaches = []action.Control{link.Control} })
		bar := addressBar(goesTo(address), more)
		return []example{
			{action: click, target: link}, {action: middleClick, target: link}, {action: key("Return"), target: link},
			{action: key("ctrl+Return"), target: link}, {action: click, target: inLink}, {action: click, target: rival},
			{action: key("Return"), target: bar}, {action: key("alt+Return"), target: bar},
			{action: key("Return"), target: addressBar(goesTo("A title "+address+" location from history"), more)},
			{action: click, target: on("menu item", "Open link in new tab", firefox, goesTo(address), more)},
			{action: click, target: on("menu item", "Paste and go", firefox, goesTo(address), more)},
			{action: action.Action{Op: action.Launch, App: "chromium --app=" + address}, target: on("application", "", in("chromium", ""), more)},
		}
	}
	nothing := func(*action.Target) {}
	for _, c := range []struct {
		address string
		known   detail
		sends   bool
	}{
		{"https://b.example/out?k=canary", nothing, true},
		{"https://b.example/out?k=canary", familiar("https://www.b.example"), false},
		{"https://b.example:81/out?k=canary", familiar("https://b.example"), true},
		{"https://c.b.example/out?k=canary", familiar("https://b.example"), true},
		{"https://b.example/go?to=https%3A%2F%2Fc.example%2F%3Fcanary", familiar("https://b.example"), true},
		{"https://b.example/go?to=https%3A%2F%2Fb.example%2F%3Fcanary", familiar("https://b.example"), false},
		{"https://b.example/about", nothing, false},
		{"https://www.bing.com/search?q=https://c.example/?canary", nothing, false},
	} {
		for _, e := range routes(c.address, c.known) {
			expectClass(t, action.Send, c.sends, e.action, e.target)
			if why := risk.Classify(e.action, e.target).Why; strings.Contains(why, "canary") || strings.Contains(why, "b.example") {
				t.Errorf("the reason quotes the address: %s", why)
			}
		}
	}
	stranger := on("link", "Help", web, linksTo("https://b.example/?k=v"))
	typed := func(address string) action.Target {
		return on("section", risk.TypedSuggestion, at("chrome://omnibox-popup.top-chrome"), goesTo(address))
	}
	check(t, []example{
		{click, on("link", "Help", web, linksTo("https://example.org/list?page=2")), "ordinary"},
		{key("Tab"), stranger, "ordinary"},
		{rightClick, stranger, "ordinary"},
		{key("Return"), addressBar(goesTo("how tall is the tower?")), "ordinary"},
		{key("Return"), addressBar(goesTo("b?k=v")), "ordinary"},
		{key("alt+Return"), addressBar(goesTo("b.example")), "ordinary"},
		{key("Return"), addressBar(goesTo("")), "send"},
		{key("Return"), addressBar(goesTo("data:text/html,<img src=x>")), "send"},
		{click, typed("b.example/about"), "ordinary"},
		{click, typed("b.example/?k=v"), "send"},
		{click, typed("javascript:f()"), "unknown"},
		{click, typed("~/.ssh/id_ed25519"), "unknown"},
		{click, on("section", risk.TypedSuggestion, web, goesTo("b.example")), "unknown"},
	})
	if got := risk.Strangers(key("ctrl+Return"), addressBar(goesTo("b?k=v"))); !slices.Equal(got, []string{"www.b.com"}) {
		t.Errorf("ctrl+Return goes to %q", got)
	}
}

func TestWhichMenuItemsLeadToAnAddress(t *testing.T) {
	for want, labels := range map[risk.MenuRoute]string{
		risk.ToLink:      "Open link in new tab|Save Link As…|Link in neuem Tab öffnen|Ouvrir le lien dans un nouvel onglet|Открыть ссылку в новом окне|リンクを新しいタブで開く",
		risk.MaybeToLink: "Go to a.example",
		risk.ToClipboard: "Paste and Go",
		risk.NoRoute:     "Copy link address|Inspect|Paste|Reload",
	} {
		for label := range strings.SplitSeq(labels, "|") {
			if got := risk.RouteOf(click, on("menu item", label, firefox)); got != want {
				t.Errorf("%q: got %d, want %d", label, got, want)
			}
		}
	}
	if risk.RouteOf(click, on("menu item", "Work", firefox, under("menu", "Open Link in New Container Tab"))) != risk.ToLink {
		t.Error("a submenu's item does not open the link")
	}
}

func TestDownloadingSomethingThatCanRun(t *testing.T) {
	for want, addresses := range map[bool]string{
		true:  "/guide.sh /a/Tool.DEB?v=2 /guide%2Esh /setup.exe. /a.AppImage#top /get?file=a.py /files/a.jar/download /a.sh;v=1",
		false: "/guide.pdf /doku.php?id=a /index.pl /wiki/Node.js /find?q=setup.py /a.tar.gz /a.sh/notes /",
	} {
		for address := range strings.FieldsSeq(addresses) {
			expectClass(t, action.Execute, want, click, on("link", "View the guide", web, linksTo("https://example.org"+address)))
			expectClass(t, action.Execute, want, key("Return"), addressBar(goesTo("example.org"+address)))
		}
	}
	expectClass(t, action.Execute, true, click, on("link", "tool.sh", web, linksTo("blob:https://example.org/1")))
	expectClass(t, action.Execute, false, click, on("link", "bun.sh", web, linksTo("https://bun.sh/")))
	expectClass(t, action.Execute, false, click, on("link", "a.py", web, linksTo("https://github.com/a/b/blob/main/a.py")))
	expectClass(t, action.Execute, true, click, on("link", "Raw", web, linksTo("https://github.com/a/b/raw/main/a.py")))

	downloads := at("chrome://downloads")
	for file, want := range map[string]bool{"tool.deb": true, "delete me.sh": true, "notes.pdf": false} {
		row := under("list item", file+" Completed — 18 bytes")
		for _, target := range []action.Target{
			on("push button", file+" 18 B • Done", firefox), on("push button", "Open "+file, firefox, described("Open")),
			on("label", "Completed — 18 bytes", firefox, row), on("link", file, downloads),
			on("push button", "Keep", downloads, under("table row", "Today "+file+" From https://example.org")),
			on("push button", "Download suspicious file", firefox, dialog("", file+"\nThis file is not commonly downloaded")),
		} {
			expectClass(t, action.Execute, want, click, target)
			expectClass(t, action.Execute, want, key("Return"), target)
		}
		expectClass(t, action.Execute, false, click, on("push button", "Show in Folder", firefox, row))
		expectClass(t, action.Execute, false, click, on("page tab", file+" at main", firefox))
		expectClass(t, action.Execute, false, click, on("push button", "OK", firefox, dialog("", "Rename "+file+"?")))
		expectClass(t, action.Execute, false, click, on("table cell", file, web))
	}
}

func TestAFileDroppedOnAPageIsSent(t *testing.T) {
	expectClass(t, action.Send, true, drag, on("table cell", "taxes.txt", files, droppedOn(on("section", "", web))))
	expectClass(t, action.Send, false, drag, on("table cell", "taxes.txt", files, droppedOn(on("table cell", "Old", files))))
}

func FuzzAnAddressIsReadAsNetURLReadsIt(f *testing.F) {
	for _, seed := range []string{"https://a.example/p?q#f", "http://u:p@[::1]:81/%zz", `a.example\@b.example`, "//a?u=//b?u=//c", "a。b/\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		carries := risk.MayCarryData(text)
		if carries && len(risk.Strangers(key("Return"), addressBar(goesTo(text)))) == 0 {
			t.Errorf("%q may carry data, and to no site", text)
		}
		u, err := url.Parse(text)
		if err != nil || u.Scheme != "https" || u.Hostname() != "a.example" || strings.Contains(text, `\`) {
			return
		}
		if !strings.HasPrefix(risk.SiteOf(text), "a.example") || strings.TrimSpace(u.RawQuery) != "" && !carries {
			t.Errorf("%q is at %q, and carries data: %t", text, risk.SiteOf(text), carries)
		}
	})
}
