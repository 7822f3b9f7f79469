package skill

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
	"guard/confirm"
)

const (
	usersText = "the user's own"
	typedText = "hunter2"
)

// startPaste does what run.mjs does, up to its copying of the text. It gives what the script takes for the clipboard's text.
func startPaste(t *testing.T, clipboardFile string) (_ *stage, held string) {
	s := newStage(t)
	s.write(clipboardFile, usersText)
	s.failToWrite()
	held = s.readClipboard()
	s.wantAsked()
	return s, held
}

func (s *stage) failToWrite() {
	s.turnOn("unwritable")
	field := s.ref("Search")
	if reply := s.run("set-value", field, typedText); reply.OK || reply.Error.Disposition.Retry != "safe" {
		s.Fatalf("the program's own failure did not pass on: %+v", reply.Error)
	}
	s.ok("focus", field)
}

func (s *stage) readClipboard() string {
	var reply struct{ Data struct{ Text string } }
	s.must(json.Unmarshal([]byte(s.ok("clipboard-get")), &reply))
	return reply.Data.Text
}

var paste = []string{"press", "cmd+v", "--app", "Notes"}

func TestPasteFinishesAFailedWriteOnce(t *testing.T) {
	t.Parallel()
	s, held := startPaste(t, "clipboard")
	s.ok("clipboard-set", typedText)
	s.wantUnstored(typedText, usersText)
	s.ok(paste...)
	s.wantAsked()
	s.refused(action.UserDenied, paste...)
	s.ok("clipboard-set", held)
	want(s, "the field", s.state().Fields["Search"], typedText)
	want(s, "the clipboard", s.read("clipboard"), usersText)
	s.wantUnstored(typedText, usersText)
	left, err := os.ReadDir(filepath.Join(s.homeDir, "pastes"))
	s.must(err)
	want(s, "the files left behind", len(left), 0)
}

func TestPasteIsBoundToItsFieldAndText(t *testing.T) {
	t.Parallel()
	s, _ := startPaste(t, "clipboard")
	s.ok("clipboard-set", typedText)
	s.ok("focus", s.ref("Comment"))
	s.refused(action.TargetChanged, paste...)
	want(s, "the keys", len(s.state().Keys), 0)

	s, _ = startPaste(t, "clipboard")
	s.ok("clipboard-set", "something else")
	s.refused(action.UserDenied, paste...)
	want(s, "the keys", len(s.state().Keys), 0)
}

func TestOnlyTheRestoreGetsPastTheMode(t *testing.T) {
	t.Parallel()
	s, held := startPaste(t, "clipboard")
	s.ok("clipboard-set", typedText)
	s.setPolicy(`mode = "off"`)
	s.refused(action.ModeOff, paste...)
	s.refused(action.ModeOff, "clipboard-set", "something else")
	s.refused(action.ModeOff, "clipboard-clear")
	s.ok("clipboard-set", held)
	want(s, "the clipboard", s.read("clipboard"), usersText)
	s.refused(action.ModeOff, "clipboard-set", held)
}

func TestTheClipboardIsRestoredWhateverIsBroken(t *testing.T) {
	t.Parallel()
	for _, broken := range []string{"policy.toml", "audit.db"} {
		s, held := startPaste(t, "clipboard")
		s.ok("clipboard-set", typedText)
		s.must(os.WriteFile(filepath.Join(s.homeDir, broken), []byte("neither a policy nor a database"), 0o600))
		if reply := s.run("clipboard-set", "something else"); reply.OK {
			t.Errorf("with a broken %s, other text was copied", broken)
		}
		want(s, "the clipboard", s.read("clipboard"), typedText)
		s.ok("clipboard-set", held)
		want(s, "the clipboard", s.read("clipboard"), usersText)
	}
}

func TestEmptyClipboardEndsEmpty(t *testing.T) {
	t.Parallel()
	s, _ := startPaste(t, "unrelated")
	s.ok("clipboard-set", typedText)
	s.setPolicy(`mode = "off"`)
	s.ok("clipboard-clear")
	want(s, "the clipboard", s.read("clipboard"), "<absent>")
	s.wantAsked()
}

func TestPictureOnTheClipboardIsLostOnlyIfAllowed(t *testing.T) {
	t.Parallel()
	for decision, picture := range map[confirm.Decision]string{confirm.Denied: usersText, confirm.Allowed: "<absent>"} {
		s, _ := startPaste(t, "clipboard.png")
		s.decision = decision
		s.run("clipboard-set", typedText)
		s.ok("clipboard-clear")
		s.wantAsked(action.Overwrite)
		want(s, "the picture", s.read("clipboard.png"), picture)
		want(s, "the text", s.read("clipboard"), "<absent>")
	}
}

func TestPictureThatComesWithTextIsNotLostUnasked(t *testing.T) {
	t.Parallel()
	s, _ := startPaste(t, "clipboard")
	s.write("clipboard.png", "picture")
	s.refused(action.UserDenied, "clipboard-set", typedText)
	want(s, "the picture", s.read("clipboard.png"), "picture")
}

func TestTheSavedClipboardStaysTheUsers(t *testing.T) {
	t.Parallel()
	s, held := startPaste(t, "clipboard")
	want(s, "the script has the text", strings.Contains(held, usersText), false)
	s.refused(action.UserDenied, "clipboard-get")
	s.ok("clipboard-set", typedText)
	s.ok(paste...)
	s.wantUnstored(usersText, strings.TrimPrefix(held, sealedPrefix))
	s.ok("clipboard-set", held)
	want(s, "the clipboard", s.read("clipboard"), usersText)
	s.refused(action.UserDenied, "clipboard-get")
	s.wantAsked(action.Secret, action.Secret)
}

func TestAnyTextComesBackWhole(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		text  string
		asked []action.Class
	}{
		"lines":                {"--trace=x\r\n\tnaïve 🔑\n", nil},
		"one block":            {strings.Repeat("x", sealedBlock), nil},
		"too long to seal":     {strings.Repeat("x", 100<<10), []action.Class{action.Secret}},
		"too long to put back": {strings.Repeat("x", maxArgument+1), []action.Class{action.Secret, action.Overwrite}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t)
			s.write("clipboard", c.text)
			s.failToWrite()
			s.decision = confirm.Allowed
			held := s.readClipboard()
			s.decision = confirm.Denied
			if s.run("clipboard-set", typedText).OK {
				s.ok("clipboard-set", held)
			}
			s.wantAsked(c.asked...)
			want(s, "the clipboard is as it was", s.read("clipboard") == c.text, true)
		})
	}
}

func TestAHaltStopsTheSavingOfTheClipboard(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.write("clipboard", usersText)
	s.failToWrite()
	s.must(os.WriteFile(filepath.Join(s.homeDir, "halted"), nil, 0o600))
	s.refused(action.Halted, "clipboard-get")
}

func TestAStoredPasteKeepsItsNames(t *testing.T) {
	const stored = `{"Key":"k","Write":{"Ref":"@e1","Snapshot":"s1","Text":"aa","Failed":"2026-01-02T03:04:05Z",` +
		`"Copied":true,"Borrowed":true},"Loan":{"Text":"bb","Changed":true,"Seal":null}}`
	var state pasteState
	if err := json.Unmarshal([]byte(stored), &state); err != nil {
		t.Fatal(err)
	}
	if again, err := json.Marshal(state); err != nil || string(again) != stored {
		t.Errorf("got %s, %v", again, err)
	}
}
