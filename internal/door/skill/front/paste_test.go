package front

import (
	"os"
	"path/filepath"
	"testing"

	"guard/action"
	"guard/confirm"
)

const (
	usersText = "the user's own"
	typedText = "hunter2"
)

// startPaste does what run.mjs does, up to its copying of the text.
func startPaste(t *testing.T, clipboardFile string) *stage {
	s := newStage(t)
	s.turnOn("unwritable")
	s.write(clipboardFile, usersText)
	field := s.ref("Search")
	if reply := s.run("set-value", field, typedText); reply.OK || reply.Error.Disposition.Retry != "safe" {
		t.Fatalf("the program's own failure did not pass on: %+v", reply.Error)
	}
	s.ok("focus", field)
	s.decision = confirm.Allowed
	if s.ok("clipboard-get"); clipboardFile != "unrelated" {
		s.wantAsked(action.Secret)
		s.asked = nil
	}
	s.decision = confirm.Denied
	return s
}

var paste = []string{"press", "cmd+v", "--app", "Notes"}

func TestPasteFinishesAFailedWriteOnce(t *testing.T) {
	s := startPaste(t, "clipboard")
	s.ok("clipboard-set", typedText)
	s.wantUnstored(typedText, usersText)
	s.ok(paste...)
	s.wantAsked()
	s.refused(action.UserDenied, paste...)
	s.ok("clipboard-set", usersText)
	want(s, "the field", s.state().Fields["Search"], typedText)
	want(s, "the clipboard", s.read("clipboard"), usersText)
	s.wantUnstored(typedText, usersText)
	left, err := os.ReadDir(filepath.Join(s.homeDir, "pastes"))
	s.must(err)
	want(s, "the files left behind", len(left), 0)
}

func TestPasteIsBoundToItsFieldAndText(t *testing.T) {
	s := startPaste(t, "clipboard")
	s.ok("clipboard-set", typedText)
	s.ok("focus", s.ref("Comment"))
	s.refused(action.TargetChanged, paste...)
	want(s, "the keys", len(s.state().Keys), 0)

	s = startPaste(t, "clipboard")
	s.ok("clipboard-set", "something else")
	s.refused(action.UserDenied, paste...)
	want(s, "the keys", len(s.state().Keys), 0)
}

func TestOnlyTheRestoreGetsPastTheMode(t *testing.T) {
	s := startPaste(t, "clipboard")
	s.ok("clipboard-set", typedText)
	s.setPolicy(`mode = "off"`)
	s.refused(action.ModeOff, paste...)
	s.refused(action.ModeOff, "clipboard-set", "something else")
	s.refused(action.ModeOff, "clipboard-clear")
	s.ok("clipboard-set", usersText)
	want(s, "the clipboard", s.read("clipboard"), usersText)
	s.refused(action.ModeOff, "clipboard-set", usersText)
}

func TestTheClipboardIsRestoredWhateverIsBroken(t *testing.T) {
	for _, broken := range []string{"policy.toml", "audit.db"} {
		s := startPaste(t, "clipboard")
		s.ok("clipboard-set", typedText)
		s.must(os.WriteFile(filepath.Join(s.homeDir, broken), []byte("neither a policy nor a database"), 0o600))
		if reply := s.run("clipboard-set", "something else"); reply.OK {
			t.Errorf("with a broken %s, other text was copied", broken)
		}
		want(s, "the clipboard", s.read("clipboard"), typedText)
		s.ok("clipboard-set", usersText)
		want(s, "the clipboard", s.read("clipboard"), usersText)
	}
}

func TestEmptyClipboardEndsEmpty(t *testing.T) {
	s := startPaste(t, "unrelated")
	s.ok("clipboard-set", typedText)
	s.setPolicy(`mode = "off"`)
	s.ok("clipboard-clear")
	want(s, "the clipboard", s.read("clipboard"), "<absent>")
	s.wantAsked()
}

func TestPictureOnTheClipboardIsLostOnlyIfAllowed(t *testing.T) {
	for decision, picture := range map[confirm.Decision]string{confirm.Denied: usersText, confirm.Allowed: "<absent>"} {
		s := startPaste(t, "clipboard.png")
		s.decision = decision
		s.run("clipboard-set", typedText)
		s.ok("clipboard-clear")
		s.wantAsked(action.Overwrite)
		want(s, "the picture", s.read("clipboard.png"), picture)
		want(s, "the text", s.read("clipboard"), "<absent>")
	}
}

func TestPictureThatComesWithTextIsNotLostUnasked(t *testing.T) {
	s := startPaste(t, "clipboard")
	s.write("clipboard.png", "picture")
	s.refused(action.UserDenied, "clipboard-set", typedText)
	want(s, "the picture", s.read("clipboard.png"), "picture")
}
