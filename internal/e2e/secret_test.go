package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
)

const canary = "kanarie7Q"

// expectNoCanary searches all that guard printed and stored.
func (s *session) expectNoCanary() {
	s.Helper()
	s.start("", "audit", "list").exits(0)
	s.start("", "audit", "list", "--json").exits(0)
	places := map[string]string{"the output": s.printed.String()}
	s.must(filepath.WalkDir(s.desk.Getenv("GUARD_HOME"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		places[entry.Name()] = string(content)
		return err
	}))
	if !strings.Contains(places["audit.db"]+places["audit.db-wal"], "9 characters") {
		s.Fatal("the log is not readable as text, so this search proves nothing")
	}
	for place, content := range places {
		if strings.Contains(strings.ToLower(content), strings.ToLower(canary[:6])) {
			s.Errorf("the canary is in %s", place)
		}
	}
}

// mishandle tries the canary in every way that an action can end badly.
func (s *session) mishandle() {
	s.Helper()
	s.proposeJSON(`{"op":"type","text":%q,"warning":"careful"}`, canary).deny()
	s.start("", "act", "type", canary).exits(0)
	s.propose("type", canary+"\x1f").exits(2)
	s.propose("type", "two", canary).exits(2)
	s.propose("type", "two", "--"+canary).exits(2)
	s.proposeJSON(`{"op":"type","text":%s}`, canary).exits(2)
	s.proposeJSON(`{"op":"type","text":"%s`, canary).exits(2)
	s.whileLocked(func() { s.propose("type", canary).exits(3) })
}

func TestTypedTextIsKeptNowhereInGTK(t *testing.T) {
	s := newSession(t)
	d := s.zenity("Form", "--forms", "--add-entry", "Name", "--add-password", "Password")
	s.quietly("type", canary+"\t"+canary)
	s.mishandle()
	s.quietly("click", s.find("Form", "text", ""))
	s.propose("key", "Return").deny()
	s.approved("click", d.delete)
	s.awaitContent(d.file+".answer", canary+"|"+canary+"\n")
	s.expectNoCanary()
}

func TestTypedTextIsKeptNowhereInQt(t *testing.T) {
	s := newSession(t)
	s.launch("featherpad", s.write("draft.txt", ""))
	s.awaitActive("draft.txt")
	s.quietly("click", s.find("draft.txt", "text", ""))
	s.quietly("type", canary)
	search := s.find("draft.txt", "combo box", "")
	s.quietly("click", search)
	s.quietly("type", canary)
	s.await("the search box to hold the text", func() bool { return strings.Contains(search.Name(), canary) })
	s.start("", "act", "--json", "click", search.Box().Max.X-8, search.Centre().Y).exits(0)
	s.start("", "act", "--json", "key", "Return").exits(0)
	s.expectNoCanary()
}

func TestTypedTextIsKeptNowhereInChromium(t *testing.T) {
	s := newSession(t)
	p := s.chromium(`<div role=dialog aria-label=Account><table role=grid><tr><td style="padding: 20px"><input id=a></td></tr></table>
		<input id=b type=password aria-label=Password><div id=c contenteditable style="border: solid"></div>
		<button onclick="note([a.value, b.value, c.textContent])">Delete</button></div>`)
	field, cell := p.control("entry", ""), p.control("table cell", "")
	s.quietly("click", p.control("table cell", "").Centre())
	s.quietly("type", canary+"\t"+canary+"\t"+canary)
	s.mishandle()
	for _, point := range [][]any{{cell.Box().Min.X + 5, cell.Centre().Y}, {p.control("static", canary)}, {field}} {
		s.start("", append([]any{"act", "--json", "click"}, point...)...).exits(0)
	}
	s.approved("click", p.control("push button", "Delete"))
	s.awaitContent(p.notes, canary+","+canary+","+canary)
	s.expectNoCanary()
}

func TestTextSentKeyByKeyIsNotLogged(t *testing.T) {
	s := newSession(t)
	s.zenity("Name", "--entry")
	for _, key := range []string{"§", "¶"} {
		s.quietly("key", key).judged(action.Ordinary, "")
	}
	field := s.find("Name", "text", "")
	s.await("the keys to arrive", func() bool { return field.Text() == "§¶" })
	if s.start("", "audit", "list", "--json").exits(0); strings.ContainsAny(s.printed.String(), "§¶") {
		t.Errorf("guard printed:\n%s", s.printed.String())
	}
}
