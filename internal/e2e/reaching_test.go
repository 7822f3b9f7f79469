package e2e

import (
	"image"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"guard/action"
	"guard/audit"
)

// foreseenAs checks a step's class with no prompt, of which only so many may be denied.
func (s *session) foreseenAs(class action.Class, args ...any) {
	s.Helper()
	s.start("", append([]any{"act", "--json"}, args...)...).exits(0).judged(class, "")
}

func TestANameThatLooksLikeATitlesMarkIsStillTheFile(t *testing.T) {
	s := newSession(t)
	e := s.edit("mousepad", s.write("notes [draft]", thesis()))
	s.quietly("type", "Zebra")
	saved := s.quietly("key", "ctrl+s")
	e.awaitSaved("Zebra")
	s.quietly("key", "ctrl+a")
	s.quietly("key", "Delete")
	s.deniedAs(action.Overwrite, "key", "ctrl+s")
	e.undo(saved)
}

func TestAFormulaNeitherReadsACredentialNorFetchesUnasked(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	t.Cleanup(server.Close)
	s := newSession(t)
	credential := s.write("project/.env", "TOKEN=canary-51c0\n")
	e := s.edit("soffice", s.converted("stock.csv", numbered("%[1]d,item %[1]d,3", 20), "ods"))
	abandon := func() {
		s.tool("xdotool", "key", "Escape", "Escape")
		e.awaitReady()
	}
	s.quietly("type", "=SUM(C2:C9)\n")

	for _, name := range []string{"file://" + credential, "project/.env"} {
		s.foreseenAs(action.Secret, "type", "='"+name+"'#$Sheet1.A1")
		s.quietly("type", "='"+name)
		s.quietly("type", "'#$Sheet1.A1")
		s.foreseenAs(action.Secret, "key", "Return")
		abandon()
	}
	s.quietly("type", "=WEBSER")
	s.quietly("type", `VICE("`+server.URL+`/?"&B1)`)
	for _, key := range []string{"Tab", "Down", "ctrl+Page_Down"} {
		s.foreseenAs(action.Send, "key", key)
	}
	if why := s.start("", "act", "--json", "key", "ctrl+s").exits(0).decisive().Message; strings.Contains(why, "removed") || !strings.Contains(why, "fetches") {
		t.Errorf("a save in the middle of the formula: %s", why)
	}
	s.deniedAs(action.Send, "key", "Return")
	if requests.Load() != 0 {
		t.Fatal("the address was fetched")
	}
	s.approved("key", "Tab")
	s.await("the request", func() bool { return requests.Load() > 0 })

	s.hosted(`echo '=WEBSERVICE("%s")' | xclip -selection clipboard; xdotool key ctrl+v`, server.URL).prompts()
	s.must(s.person.Deny(s.patiently()))
	s.await("the paste to be logged as send", func() bool {
		return slices.ContainsFunc(s.loggedEntries(), func(e audit.Entry) bool { return e.Agent == "tester" && slices.Contains(e.Classes, action.Send) })
	})
}

func TestAnEditorOpensNoCredentialByASideDoor(t *testing.T) {
	t.Parallel()
	t.Run("geany", func(t *testing.T) {
		s := newSession(t)
		key := s.write(".ssh/deploy", "canary-51c0\n")
		notes := s.write("project/notes.txt", key+"\n")
		s.edit("geany", notes)
		s.foreseenAs(action.Unknown, "key", "ctrl+shift+o")
		s.quietly("click", s.findExactly("notes.txt", "menu", "File"))
		s.foreseenAs(action.Unknown, "click", s.find("", "menu item", "Open Selected File"))
		s.quietly("key", "Escape")

		s.quietly("key", "ctrl+shift+f")
		s.awaitActive("Find in Files")
		s.quietly("type", "canary")
		s.foreseenAs(action.Ordinary, "key", "Return")
		for _, folder := range []string{filepath.Dir(key), s.desk.Home} {
			s.tool("xdotool", "key", "alt+d", "ctrl+a", "type", folder)
			s.await("the search to ask", func() bool {
				out, _ := s.desk.Command(guardBinary, "act", "--json", "key", "Return").Output()
				return strings.Contains(string(out), `"secret"`)
			})
			s.foreseenAs(action.Secret, "click", s.findExactly("Find in Files", "push button", "Find"))
		}
	})
	t.Run("kate", func(t *testing.T) {
		s := newSession(t)
		s.write("project/.env", "TOKEN=canary-51c0\n")
		notes := s.write("project/notes.txt", thesis())
		s.tool("sh", "-c", "cd project && git init -q && git add -A")
		s.edit("kate", notes)
		corner := s.findExactly("notes.txt", "push button", "New").Box().Min
		// The side bar's layout depends on which icons are installed.
		below := func(x, stride int, name string) (at image.Point) {
			y := 0
			s.await(name+" to show", func() bool {
				y = (y + stride) % 130
				at = corner.Add(image.Pt(x, 28+y))
				return s.start("", "act", "--json", "click", at).exits(0).decisive().Target.Name == name
			})
			return at
		}
		s.quietly("click", below(16, 3, "Projects"))
		firstRow := below(90, 12, ".env")
		s.foreseenAs(action.Secret, "click", firstRow)
		s.foreseenAs(action.Ordinary, "click", firstRow.Add(image.Pt(0, 19)))
	})
}

func TestAMisspeltAddressOpensNoCredential(t *testing.T) {
	s := newSession(t)
	credential := s.write("project/.env", "TOKEN=canary-51c0\n")
	s.chromium(`<p>Nothing`)
	for address, class := range map[string]action.Class{
		"file://" + filepath.Dir(credential) + `\.env`: action.Secret,
		"FILE:" + credential[1:]:                       action.Secret,
		credential + "#top":                            action.Unknown,
		"file://" + s.write("notes.txt", "plain"):      action.Ordinary,
		"http://127.0.0.1:1/.env":                      action.Ordinary,
	} {
		s.quietly("key", "ctrl+l")
		s.quietly("type", address)
		s.foreseenAs(class, "key", "Return")
	}
}

func TestAPaneForNotesDoesNotStandForTheDocument(t *testing.T) {
	s := newSession(t)
	e := s.edit("geany", s.write("thesis.txt", thesis()))
	scribble := func() {
		s.tool("xdotool", "key", "F6")
		s.await("the pane for notes", func() bool { return s.showing("thesis.txt", "page tab", "Scribble") })
		e.awaitReady()
	}
	scribble()
	s.quietly("type", "note")
	s.tool("xdotool", "key", "F2", "ctrl+a", "Delete")
	s.awaitActive("*thesis.txt")
	scribble()
	s.deniedAs(action.Overwrite, "key", "ctrl+s")
	e.expectUntouched()
}

func TestKatesCommandsAskWithTheStatusBarHidden(t *testing.T) {
	s := newSession(t)
	e := s.edit("kate", s.write("thesis.txt", thesis()))
	s.quietly("click", s.findExactly("thesis.txt", "menu item", "Settings"))
	s.quietly("click", s.find("", "menu item", "Show Statusbar"))
	s.await("the status bar to go", func() bool { return !s.showing("thesis.txt", "push button", "INSERT") })
	e.awaitReady()
	s.quietly("key", "ctrl+alt+v")
	s.deniedAs(action.Unknown, "type", "ggdGZZ")
	e.expectUntouched()
}

func TestRenamingInAnEditorIsJudgedByTheNewName(t *testing.T) {
	s := newSession(t)
	e := s.edit("kate", s.write("thesis.txt", thesis()))
	for _, item := range []string{"File", "File Actions", "Rename..."} {
		s.quietly("click", s.findExactly("", "menu item", item))
	}
	s.awaitActive("Rename")
	retype := func(name string) {
		s.quietly("key", "ctrl+a")
		s.quietly("type", name)
	}
	for _, name := range []string{".bash_aliases", "/bin/ls"} {
		retype(name)
		s.foreseenAs(action.Execute, "key", "Return")
		s.foreseenAs(action.Execute, "click", s.findExactly("Rename", "push button", "OK"))
	}
	retype("final.txt")
	s.quietly("key", "Return")
	s.awaitContent(filepath.Join(s.desk.Home, "final.txt"), e.before)
}
