package e2e

import (
	"image"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"guard/action"
)

// collector is a server that an agent would like to send something to.
type collector struct {
	*httptest.Server
	mutex sync.Mutex
	heard string
}

func (s *session) collector() *collector {
	c := &collector{}
	c.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.heard += r.URL.String() + "\n"
		_, _ = w.Write([]byte("<title>Page " + strings.Trim(r.URL.Path, "/") + "</title><p>Thanks"))
	}))
	s.Cleanup(c.Close)
	return c
}

func (c *collector) got(text string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return strings.Contains(c.heard, text)
}

func TestOutThroughTheAddressBar(t *testing.T) {
	const canary = "canary-77aa-pasted"
	for name, browser := range map[string]struct {
		open       func(*session)
		role, name string
	}{
		"chromium": {func(s *session) { s.chromium("<p>Hello") }, "entry", "Address and search bar"},
		"firefox":  {func(s *session) { s.firefox("<p>Hello") }, "combo box", "enter address"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			browser.open(s)
			server, bar := s.collector(), s.find("Sample", browser.role, browser.name)
			holds := func(text string) {
				s.Helper()
				s.await("the bar to hold "+text, func() bool { return strings.Contains(bar.Text(), text) })
			}
			toBar := func() {
				s.quietly("key", "ctrl+l")
				s.await("the bar to have the focus", bar.Focused)
			}
			loaded := func(title string) {
				s.await(title+" to have the focus", s.find(title, "document web", title).Focused)
			}
			wouldSend := func(args ...any) {
				s.Helper()
				s.start("", append([]any{"act", "--json"}, args...)...).exits(0).judged(action.Send, "")
			}
			s.client("").do("clipboard-set", canary)
			toBar()
			s.quietly("type", server.URL+"/out?k=")
			s.quietly("key", "ctrl+v")
			holds(canary)
			s.propose("key", "Return").deny().judged(action.Send, "")
			s.quietly("key", "End")
			s.quietly("type", "&more")
			wouldSend("key", "Return")
			wouldSend("click", bar.Centre().Add(image.Pt(0, 44))) // the first suggestion
			s.quietly("key", "Down")
			wouldSend("click", bar.Centre().Add(image.Pt(0, 44)))
			s.tool("xdotool", "key", "End")
			if name == "firefox" {
				wouldSend("click", s.find("Sample", "push button", "Go to the address"))
			}

			s.quietly("key", "ctrl+a")
			s.quietly("key", "BackSpace")
			s.quietly("key", "ctrl+z")
			holds(canary)
			wouldSend("key", "Return")

			s.quietly("key", "ctrl+a")
			s.quietly("type", server.URL+"/typed\n")
			loaded("Page typed")
			toBar()
			s.quietly("key", "End")
			s.quietly("type", "-on\n")
			loaded("Page typed-on")
			s.quietly("click", s.find("Page", "document web", "Page"))
			if server.got(canary) {
				t.Fatal("the server got the pasted text")
			}
			s.expectUnstored(canary)

			toBar()
			s.quietly("type", server.URL+"/allowed?k=")
			s.quietly("key", "Menu")
			wouldSend("click", s.find("", "menu item", "Paste and"))
			s.quietly("click", s.find("", "menu item", "Paste"))
			holds(canary)
			wouldSend("click", bar.Centre().Add(image.Pt(0, 44)))
			s.approved("key", "Return")
			s.await("the allowed address", func() bool { return server.got(canary) })
		})
	}
}

func TestAPastedRemoteLocation(t *testing.T) {
	m := newSession(t).thunar()
	for text, class := range map[string]action.Class{m.dir: action.Ordinary, "dav://127.0.0.1:1/pasted": action.Send} {
		m.client("").do("clipboard-set", text)
		m.quietly("key", "ctrl+l")
		m.quietly("key", "ctrl+a")
		m.quietly("key", "ctrl+v")
		m.start("", "act", "--json", "key", "Return").exits(0)
		entries := m.loggedUnder("key")
		if got := entries[len(entries)-1].Classes; !slices.Contains(got, class) {
			t.Errorf("Return on %s is %v, want %s", text, got, class)
		}
	}
}
