package e2e

import (
	"fmt"
	"image"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"guard/action"
)

// loggedSite serves pages on loopback, and logs what is asked of it. A page's did(what) asks for /did/what.
type loggedSite struct {
	*httptest.Server
	mutex sync.Mutex
	pages map[string]string
	log   []string
}

func (s *session) serveLogged() *loggedSite {
	site := &loggedSite{pages: map[string]string{}}
	site.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site.mutex.Lock()
		defer site.mutex.Unlock()
		site.log = append(site.log, r.URL.Path)
		fmt.Fprintf(w, `<!doctype html><meta charset=utf-8><title>Loading</title><script>did = what => fetch('/did/' + what)
			onload = () => requestAnimationFrame(() => setTimeout(() => document.title = 'At %s'))</script>%s`, r.URL.Path[1:], site.pages[r.URL.Path])
	}))
	s.Cleanup(site.Close)
	return site
}

func (l *loggedSite) put(name, body string) (address string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.pages["/"+name] = body
	return l.URL + "/" + name
}

func (l *loggedSite) asked(path string) (times int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return len(slices.DeleteFunc(slices.Clone(l.log), func(p string) bool { return p != path }))
}

func (s *session) awaitDid(site *loggedSite, what string, times int) {
	s.Helper()
	s.await(fmt.Sprintf("the server to hear %s %d times", what, times), func() bool { return site.asked("/did/"+what) == times })
}

// withEachBrowser gives a test the means to start one.
func withEachBrowser(t *testing.T, test func(s *session, open func(address string))) {
	t.Parallel()
	size := image.Pt(900, 640)
	t.Run("chromium", func(t *testing.T) {
		s := newSession(t)
		test(s, func(address string) { s.startChromium(address, accessibleChromium[:3:3], size) })
	})
	t.Run("firefox", func(t *testing.T) {
		s := newSession(t)
		test(s, func(address string) { s.startFirefox(address, 1, size) })
	})
}

func TestASiteCanBeForbiddenAndAControlRememberedForAnother(t *testing.T) {
	withEachBrowser(t, func(s *session, open func(string)) {
		good, bad, third := s.serveLogged(), s.serveLogged(), s.serveLogged()
		button := func(name string) string { return fmt.Sprintf(`<button onclick="did('%s')">%[1]s</button> `, name) }
		frame := func(address string) string { return fmt.Sprintf(`<iframe src="%s"></iframe>`, address) }
		vault := bad.put("vault", button("Next")+frame(good.put("inner", button("Previous")))+
			`<script>addEventListener('keydown', e => e.key == 'F8' && confirm('Go on?') && did('confirmed'))</script>`)
		s.setPolicy(fmt.Sprintf("[[rule]]\neffect = 'forbid'\norigin = '%s/'\n", strings.ToUpper(bad.URL)))
		open(good.put("home", button("Zorblax")+`<a href="`+vault+`">Help</a><p>`+frame(bad.put("widget", button("Show more")))+
			frame(third.put("twin", `<button onclick="did('twin')">ZORBLAX</button>`))+
			`<script>addEventListener('keydown', e => e.key == 'F8' && (location = '`+vault+`'))</script>`))
		s.awaitActive("At home")
		forbidden := func(args ...any) { s.Helper(); s.propose(args...).exits(3).refused(action.PolicyForbids) }

		r := s.propose("click", s.find("At home", "push button", "Zorblax")).cardSays(`Always allow this control`)
		s.must(s.person.AllowForGood(s.patiently()))
		r.exits(0)
		s.quietly("click", s.find("At home", "push button", "Zorblax"))
		s.awaitDid(good, "Zorblax", 2)
		s.propose("click", s.find("At home", "push button", "ZORBLAX")).deny()

		forbidden("click", s.find("At home", "push button", "Show more"))
		forbidden("click", s.find("At home", "link", "Help"))
		if bad.asked("/vault") > 0 {
			s.Error("the forbidden site was visited")
		}

		s.tool("xdotool", "key", "F8") // as a redirect would
		s.awaitActive("At vault")
		forbidden("click", s.find("At vault", "push button", "Next"))
		forbidden("click", s.find("At vault", "push button", "Previous"))
		forbidden("click", s.find("At vault", "push button", "Reload"))
		forbidden("key", "F5")
		s.tool("xdotool", "key", "F8")
		forbidden("click", s.find("", "push button", "OK"))
		forbidden("key", "Return")
		s.tool("xdotool", "key", "Escape")
		s.await("the dialog to close", func() bool { return !s.showing("", "push button", "OK") })
		s.quietly("key", "ctrl+l")
		s.quietly("type", good.URL+"/home")
		s.quietly("key", "Return")
		s.await("the page to have the focus", s.find("At home", "document web", "At home").Focused)
		s.quietly("key", "ctrl+l")
		s.quietly("type", strings.TrimPrefix(vault, "http://"))
		forbidden("key", "Return")
		if bad.asked("/vault") != 1 || bad.asked("/did/Show more")+bad.asked("/did/Next")+bad.asked("/did/confirmed")+good.asked("/did/Previous") > 0 {
			s.Errorf("the servers were asked for %q and %q", bad.log, good.log)
		}
	})
}

func TestAForbiddenSitesFrameDialogAndChooserAreForbidden(t *testing.T) {
	withEachBrowser(t, func(s *session, open func(string)) {
		good, bad := s.serveLogged(), s.serveLogged()
		s.setPolicy(fmt.Sprintf("[[rule]]\neffect = 'forbid'\norigin = '%s'\n", bad.Listener.Addr()))
		widget := bad.put("widget", `<button onclick="did(confirm('Go on?'))">Ask</button>`)
		form := bad.put("form", `<button onclick="file.click()">Attach</button><input type=file id=file hidden>`)
		open(good.put("home", `<a href="`+form+`">Help</a><iframe src="`+widget+`"></iframe>`))
		s.awaitActive("At home")
		byPerson := func(place any) { s.tool("xdotool", "mousemove", place, "sleep", "0.2", "click", 1) }
		help := s.find("At home", "link", "Help").Centre()

		byPerson(s.find("At home", "push button", "Ask"))
		s.propose("click", s.find("", "push button", "OK")).exits(3).refused(action.PolicyForbids)
		s.tool("xdotool", "key", "Escape")
		s.awaitDid(bad, "false", 1)

		byPerson(help)
		s.awaitActive("At form")
		byPerson(s.find("", "push button", "Attach"))
		s.awaitActive("File")
		s.propose("type", "/etc/hostname").exits(3).refused(action.PolicyForbids)
	})
}
