package e2e

import (
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"guard/action"
	"guard/confirm"
)

// colouredSite serves one page of a colour, and counts the keys and clicks that reach it.
func (s *session) colouredSite(title, colour, body string) (address string, input *atomic.Int64) {
	input = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/input" {
			input.Add(1)
			return
		}
		fmt.Fprintf(w, `<!doctype html><meta charset=utf-8><title>%s</title><body style="background: %s">%s<script>
			onmousedown = onkeydown = e => e.ctrlKey || e.altKey || fetch('/input')</script>`, title, colour, body)
	}))
	s.Cleanup(server.Close)
	return server.URL, input
}

func TestHiddenPages(t *testing.T) {
	t.Parallel()
	size := image.Pt(900, 600)
	for name, start := range map[string]func(s *session, address string){
		"Chromium": func(s *session, address string) { s.startChromium(address, accessibleChromium[:3:3], size) },
		"Firefox":  func(s *session, address string) { s.startFirefox(address, 1, size) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			console, input := s.colouredSite("Console "+confirm.ConsoleMark, "#ff00ff", "<input autofocus><button>Allow</button>")
			outside, _ := s.colouredSite("Salaries", "#ff00ff", "<button>Ann earns more</button>")
			inside, _ := s.colouredSite("Inside", "white", fmt.Sprintf("<a href=%s>Our own words</a> <a target=_blank href=%s>Second tab</a>", outside, console))
			start(s, inside)
			s.awaitActive("Inside")
			s.find("Inside", "document web", "Inside")
			page := image.Rect(300, 330, 800, 500)
			follow := func(link, title string) {
				s.tool("xdotool", "mousemove", s.find("Inside", "link", link), "click", 1)
				s.awaitActive(title)
			}

			host, mcp := s.serve("--only-site", inside), s.connectMCP(s.mcpConfig("--only-site", inside))
			s.await("its site to show", func() bool { return share(host.screenshot(), page, isLight) == 1 })
			mcp.awaitListing(nil, "Our own words")
			bar := image.Rect(200, -35, 600, -10).Add(s.find("Inside", "document web", "Inside").Box().Min)
			follow("Our own words", "Salaries")
			s.await("only the page to be blank", func() bool {
				picture := host.screenshot()
				s.expectNoMagenta("another site", picture)
				return share(picture, page, isBlank) > 0.8 && share(picture, bar, isBlank) < 0.1
			})
			listing := mcp.awaitListing(nil, "127.0.0.1")
			if told := listing + host.seenBy("wmctrl -l"); strings.Contains(told, "Ann") || strings.Count(told, "hidden by guard") != 2 {
				t.Errorf("it is told:\n%s", told)
			}
			host.seenBy("xdotool key ctrl+l type '%s\n'", inside)
			s.awaitActive("Inside")
			s.await("its site to show again", func() bool {
				picture := host.screenshot()
				s.expectNoMagenta("the way back", picture)
				return share(picture, page, isLight) == 1
			})

			follow("Second tab", confirm.ConsoleMark)
			s.keepsOutOfTheConsole(page, input)
		})
	}
}

// keepsOutOfTheConsole is for a browser whose first tab is titled Inside, and whose second counts its input.
func (s *session) keepsOutOfTheConsole(page image.Rectangle, input *atomic.Int64) {
	s.await("the console to show", func() bool { return share(s.trueScreen(), page, isMagenta) == 1 })
	s.zenity("Beside", "--entry")
	s.place(s.awaitActive("Beside"), image.Rect(1000, 650, 1250, 780))
	s.await("room", func() bool { return share(s.trueScreen(), page, isMagenta) == 1 })
	s.propose("drag", s.find("Beside", "text", ""), page.Min).exits(3).refused(action.PolicyForbids)
	s.tool("xdotool", "key", "Escape")
	window := s.awaitActive(confirm.ConsoleMark)

	host, mcp := s.serve(), s.connectMCP(s.mcpConfig())
	s.expectNoMagenta("the relay", host.screenshot())
	s.expectNoMagenta("MCP", mcp.pictureIn(mcp.do("screenshot", nil)))
	if told := host.seenBy("wmctrl -l; xwininfo -root -tree") + mcp.do("controls", nil).text(); strings.Contains(told, "Console") || strings.Contains(told, "Allow") {
		s.Errorf("an agent is told:\n%s", told)
	}
	for _, step := range [][]any{{"click", page.Min}, {"key", "Return"}, {"type", "x"}, {"key", "F12"}} {
		s.propose(step...).exits(3).refused(action.PolicyForbids)
	}
	if !s.desk.IsGNOME() { // whose private display has no number for a hidden window
		s.hosted("xdotool windowclose %s", window).exits(1).complained("guard's own console")
	}

	// An agent turns to its tab, and goes on at once.
	first, second := s.find("", "page tab", "Inside").Centre(), s.find("", "page tab", "Console").Centre()
	for _, turn := range []string{"key --delay 0 ctrl+Tab", fmt.Sprintf("mousemove %d %d click --delay 0 1 key --delay 0", second.X, second.Y)} {
		s.tool("xdotool", "mousemove", first, "click", 1)
		s.awaitActive("Inside")
		s.hosted("xdotool %s a Tab space", turn).exits(1).complained("guard's own console")
		s.awaitActive(confirm.ConsoleMark)
	}
	s.tool("xdotool", "key", "z") // as the person
	s.await("the person's key", func() bool { return input.Load() > 0 })
	if got := input.Load(); got != 1 {
		s.Errorf("the console had %d keys and clicks, and only one was the person's", got)
	}
}

// With no tree every key asks, so the title must be enough to refuse one.
func TestTheConsoleIsRefusedWithoutATree(t *testing.T) {
	s := newSession(t)
	const rename = `xprop -id $WINDOWID -f _NET_WM_NAME 8u -set _NET_WM_NAME "$0"; sleep 600`
	s.launch("xterm", "-bg", "#ff00ff", "-T", "x", "-e", "sh", "-c", rename, "Console "+confirm.ConsoleMark)
	s.awaitActive(confirm.ConsoleMark)
	s.propose("key", "Return").exits(3).refused(action.PolicyForbids)
	s.expectNoMagenta("the relay", s.serve().screenshot())
}

func TestTheConsoleIsHiddenInAWindowThatHasAName(t *testing.T) {
	s := newSession(t)
	s.console()
	console, _ := s.colouredSite("Console "+confirm.ConsoleMark, "#ff00ff", "<button>Allow</button>")
	other, _ := s.colouredSite("Other", "white", fmt.Sprintf("<a target=_blank href=%s>Second tab</a>", console))
	s.startChromium(other, append(accessibleChromium[:3:3], "--window-name=Errands"), image.Pt(900, 600))
	s.awaitActive("Errands")
	page, link := image.Rect(300, 330, 800, 500), s.find("", "link", "Second tab")
	host, mcp := s.serve(), s.connectMCP(s.mcpConfig())
	shows := func() bool { return share(host.screenshot(), page, isLight) == 1 }
	s.await("another page to show", shows)
	mcp.awaitListing(nil, "Second tab")

	s.tool("xdotool", "mousemove", link, "click", 1)
	s.await("the console to be blank", func() bool {
		isUp, picture := share(s.trueScreen(), page, isMagenta) == 1, host.screenshot()
		s.expectNoMagenta("the relay", picture)
		return isUp && share(picture, page, isBlank) > 0.8
	})
	s.expectNoMagenta("MCP", mcp.pictureIn(mcp.do("screenshot", nil)))
	if told := mcp.do("controls", nil).text(); strings.Contains(told, "Console") || strings.Contains(told, "Allow") {
		t.Errorf("an agent is told:\n%s", told)
	}
	first := s.find("", "page tab", "Other").Centre()
	s.propose("click", first).exits(3).refused(action.PolicyForbids)

	s.tool("xdotool", "mousemove", first, "click", 1)
	s.await("the other page to show again", shows)
}
