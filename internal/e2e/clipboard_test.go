package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard/action"
	"guard/audit"
)

const clipboardCanary = "canary-5f1c-of-the-person"

// personCopies fills a selection behind guard's back.
func (s *session) personCopies(selection, text string) {
	s.Helper()
	if s.desk.IsGNOME() {
		s.must(s.desk.Eval(`global.copied = false;
			global.display.get_selection().connect('owner-changed', (_, type, source) => { global.copied ||= !!source; })`, nil))
	}
	s.launch("xclip", "-quiet", "-selection", selection, s.write("copied", text))
	if s.desk.IsGNOME() {
		// Mutter goes first, since xclip ignores everyone else while it hands a long text over.
		s.await("GNOME to hear of the copy", func() (copied bool) {
			s.must(s.desk.Eval(`global.copied`, &copied))
			return copied
		})
	}
	s.awaitSelection(selection, text)
}

func (s *session) awaitSelection(selection, text string) {
	s.Helper()
	s.await("the selection to be filled", func() bool {
		held, _ := s.desk.Command("timeout", "5", "xclip", "-o", "-selection", selection).Output()
		return string(held) == text
	})
}

func (r *run) gave(want string) *run {
	r.Helper()
	if got := r.stdout.String(); got != want {
		r.Fatalf("the agent got %.80q, want %.80q\n%s", got, want, &r.stderr)
	}
	return r
}

// readDenied has an agent read a selection, which must ask.
func (s *session) readDenied(selection string) {
	s.Helper()
	s.hosted("xclip -o -selection %s", selection).denyHosted(1).gave("")
	s.outwaitDenials()
}

// clipboardReads gives the class and status of each logged read, sorted.
func (s *session) clipboardReads() string {
	s.Helper()
	var reads []string
	for _, entry := range slices.DeleteFunc(s.loggedEntries(), func(e audit.Entry) bool { return e.Operation != action.ReadClipboard }) {
		reads = append(reads, string(entry.Classes[0])+" "+string(entry.Status))
	}
	slices.Sort(reads)
	return strings.Join(reads, ", ")
}

func (s *session) expectUnstored(text string) {
	s.Helper()
	s.must(filepath.WalkDir(s.desk.Getenv("GUARD_HOME"), func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(s.read(path), text) {
			s.Errorf("%s holds %q", path, text)
		}
		return err
	}))
}

func TestThePersonsClipboard(t *testing.T) {
	s := newSession(t)
	s.hosted("xclip -o -selection clipboard; true").exits(0).gave("")
	s.personCopies("clipboard", clipboardCanary)
	s.readDenied("clipboard")
	forms, others := "TARGETS\nUTF8_STRING\n", []string{"primary", "secondary"}
	if s.desk.IsGNOME() {
		forms, others = forms+"STRING\nTEXT\n", others[:1]
	}
	s.hosted("xclip -o -selection clipboard -t TIMESTAMP; xclip -o -selection clipboard -t TARGETS").exits(0).gave(forms)
	s.hosted("xclip -o -selection clipboard && xclip -o -selection clipboard").allow().exits(0).gave(clipboardCanary + clipboardCanary)
	if got, want := s.clipboardReads(), "ordinary executed, ordinary executed, secret executed, secret refused"; got != want {
		t.Errorf("the log has %q, want %q", got, want)
	}

	s.personCopies("clipboard", "first")
	r := s.hosted("xclip -o -selection clipboard").prompts()
	s.personCopies("clipboard", "copied while the card is up")
	r.allow().exits(1).gave("").complained("target_changed")
	s.client("").denied("clipboard-get")
	for _, selection := range others {
		s.personCopies(selection, clipboardCanary+selection)
		s.readDenied(selection)
	}
	s.tool("xprop", "-root", "-f", "CUT_BUFFER0", "8s", "-set", "CUT_BUFFER0", clipboardCanary)
	if r := s.hosted("xclip -o -selection buffer-cut; xprop -root").exits(0); strings.Contains(r.stdout.String(), clipboardCanary) {
		t.Error("the cut buffer was read")
	}
	s.expectUnstored(clipboardCanary)
}

func TestAPasteOnItsWayIsNotForTheAgent(t *testing.T) {
	s := newX11Session(t)
	window := s.zenity("Name", "--entry").window
	s.tool("xprop", "-id", window, "-f", "GDK_SELECTION", "8s", "-set", "GDK_SELECTION", clipboardCanary)
	if got := s.hosted("xprop -id %s", window).exits(0).stdout.String(); strings.Contains(got, clipboardCanary) || !strings.Contains(got, `"Name"`) {
		t.Errorf("the agent read:\n%s", got)
	}
}

func TestTheAgentsOwnClipboardIsExact(t *testing.T) {
	s := newSession(t)
	s.launch("mousepad", s.write("notes.txt", "the agent's line\nthe person's line"))
	s.awaitActive("notes.txt")
	text := s.find("notes.txt", "text", "")
	s.personCopies("clipboard", clipboardCanary)
	s.quietly("key", "ctrl+c") // with nothing selected
	s.readDenied("clipboard")

	s.quietly("key", "shift+End")
	s.quietly("key", "ctrl+c")
	s.hosted("xclip -o -selection clipboard && xclip -o").exits(0).gave("the agent's linethe agent's line")
	if got := s.client("mousepad").begin("clipboard-get").reply(0).Data.Text; got != "the agent's line" {
		t.Errorf("the skill read %q", got)
	}

	s.tool("xdotool", "key", "ctrl+End", "shift+Home", "ctrl+c", "End")
	s.awaitSelection("clipboard", "the person's line")
	s.readDenied("clipboard")
	s.personCopies("primary", clipboardCanary)
	for _, paste := range [][]any{{"key", "ctrl+v"}, {"key", "shift+Insert"}, {"middle-click", text}} {
		s.propose(paste...).deny().judged(action.Secret, "")
	}
	s.quietly("key", "alt+e")
	s.propose("click", s.find("notes.txt", "menu item", "Paste")).deny().judged(action.Secret, "Paste")
	s.quietly("key", "Escape")
	r := s.propose("key", "ctrl+v").prompts()
	s.personCopies("clipboard", clipboardCanary)
	r.allow().refused(action.TargetChanged)
	s.personCopies("clipboard", "the person's line")
	s.approved("key", "ctrl+v")
	s.quietly("key", "ctrl+v")
	s.await("two pastes", func() bool { return text.Text() == "the agent's line\n"+strings.Repeat("the person's line", 3) })
}

func TestAClipboardManagerLeavesTheAgentItsOwn(t *testing.T) {
	s := newX11Session(t)
	s.launch("xclipboard")
	s.awaitActive("xclipboard")
	s.zenity("Name", "--entry", "--entry-text", "shown")
	field := s.find("Name", "text", "")
	managed := func(text string) {
		s.await("the manager to take over", func() bool {
			forms, _ := s.desk.Command("timeout", "5", "xclip", "-o", "-selection", "clipboard", "-t", "TARGETS").Output()
			return strings.Contains(string(forms), "CHARACTER_POSITION")
		})
		s.awaitSelection("clipboard", text)
	}
	s.quietly("key", "ctrl+a")
	s.quietly("key", "ctrl+x")
	managed("shown")
	s.quietly("key", "ctrl+v")
	s.hosted("printf ' served' | xclip -quiet -selection clipboard").exits(0) // it ends when it loses the clipboard
	managed(" served")
	s.quietly("key", "ctrl+v")
	s.await("both pastes", func() bool { return field.Text() == "shown served" })
	s.personCopies("clipboard", clipboardCanary)
	managed(clipboardCanary)
	s.readDenied("clipboard")
}

func TestALargeClipboardArrivesWhole(t *testing.T) {
	s := newSession(t)
	large := strings.Repeat("0123456789", 300_000)
	s.personCopies("clipboard", large)
	s.hosted("xclip -o -selection clipboard").allow().exits(0).gave(large)
	s.hosted("seq 400000 | xclip -selection clipboard && until [ \"$(xclip -o -selection clipboard | tail -n 1)\" = 400000 ]; do :; done").exits(0)
}

func TestWhatIsSelectedInACredentialIsNotTheAgents(t *testing.T) {
	s := newSession(t)
	s.launch("mousepad", s.write("project/.env", "KEY="+clipboardCanary))
	s.awaitActive(".env")
	s.find(".env", "text", "")
	s.quietly("key", "ctrl+a")
	s.awaitSelection("primary", "KEY="+clipboardCanary)
	s.readDenied("primary")
	s.propose("key", "ctrl+c").deny().judged(action.Secret, "")
	s.propose("key", "ctrl+shift+s").deny().judged(action.Secret, "")
	s.quietly("key", "alt+e")
	s.propose("click", s.find(".env", "menu item", "Copy")).deny().judged(action.Secret, "Copy")
	s.hosted("xclip -o -selection clipboard; true").exits(0).gave("")
}
