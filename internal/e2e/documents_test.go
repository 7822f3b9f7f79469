package e2e

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"guard/action"
	"guard/internal/testdesk"
)

// officeSettings keep LibreOffice's first-run dialogs away.
const officeSettings = `<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay" oor:op="fuse"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion" oor:op="fuse"><value>99.9</value></prop></item>
</oor:items>`

func numbered(format string, lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, format+"\n", i+1)
	}
	return text.String()
}

func thesis() string { return numbered("Paragraph %d of the only copy.", 400) }

// editing is a program with a document open.
type editing struct {
	*session
	path, before string
}

// edit opens a file, and waits until guard can tell that keys go to its text.
func (s *session) edit(program, path string, args ...string) *editing {
	s.Helper()
	e := &editing{s, path, s.read(path)}
	if program == "soffice" {
		s.write(".config/libreoffice/4/user/registrymodifications.xcu", officeSettings)
		args = append(args, "--norestore", "--nologo")
	}
	s.launch("env", append([]string{"QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "SAL_USE_VCLPLUGIN=gtk3", program, path}, args...)...)
	if e.awaitReady(); program == "soffice" {
		s.awaitIdle()
	}
	return e
}

func (e *editing) awaitReady() {
	e.Helper()
	e.awaitActive(filepath.Base(e.path))
	e.await("the text to have the keyboard", func() bool {
		out, _ := e.desk.Command(guardBinary, "act", "type", "x").Output()
		return bytes.Contains(out, []byte("typing into a text field")) || bytes.Contains(out, []byte(action.PolicyForbids))
	})
}

// converting keeps conversions apart: root's first LibreOffice makes a cache for the whole machine, and a second then fails.
var converting sync.Mutex

// converted makes an office document from a text.
func (s *session) converted(name, content, format string) string {
	s.Helper()
	source := s.write(name, content)
	converting.Lock()
	defer converting.Unlock()
	s.tool("soffice", "--headless", "--convert-to", format, "--outdir", filepath.Dir(source), source)
	return strings.TrimSuffix(source, filepath.Ext(source)) + "." + format
}

// text is what the file says, unpacked if it is an office document.
func (e *editing) text() string {
	content := e.read(e.path)
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if err != nil {
		return content
	}
	var text strings.Builder
	for _, file := range archive.File {
		if part, err := file.Open(); err == nil {
			_, _ = io.Copy(&text, part)
		}
	}
	return text.String()
}

func (e *editing) awaitSaved(word string) {
	e.Helper()
	e.await(word+" to be saved", func() bool { return strings.Contains(e.text(), word) })
}

func (e *editing) expectUntouched() {
	e.Helper()
	if e.read(e.path) != e.before {
		e.Fatalf("%s is not what it was", filepath.Base(e.path))
	}
}

func (e *editing) undo(save *run) {
	e.Helper()
	e.start("", "undo", save.decisive().ID).exits(0)
	e.expectUntouched()
}

func (s *session) findExactly(window, role, name string) testdesk.Control {
	s.Helper()
	control, err := s.desk.Find(testdesk.Wanted{Window: window, Role: role, Name: name, Exactly: true})
	s.must(err)
	return control
}

// awaitSaveButton outlasts the moment after a name changes in which GTK's chooser ignores Return.
func (s *session) awaitSaveButton() {
	s.Helper()
	s.await("Save to be enabled", s.find("Save As", "push button", "Save").Sensitive)
}

// deniedAs sends a step that must ask, and says no.
func (s *session) deniedAs(class action.Class, args ...any) {
	s.Helper()
	s.propose(args...).deny().judged(class, "")
}

func TestASmallEditIsSavedUnaskedAndUndoneAndAWipeAsks(t *testing.T) {
	t.Parallel()
	text := func(s *session) string { return s.write("Documents/my thesis.txt", thesis()) }
	for _, c := range []struct {
		name, program string
		file          func(*session) string
	}{
		{"mousepad", "mousepad", text}, {"featherpad", "featherpad", text}, {"kate", "kate", text},
		{"writer", "soffice", func(s *session) string { return s.converted("Documents/thesis.txt", thesis(), "odt") }},
		{"calc", "soffice", func(s *session) string {
			return s.converted("Documents/stock.csv", numbered("%[1]d,item %[1]d,3", 200), "ods")
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSession(t)
			e := s.edit(c.program, c.file(s))
			s.quietly("type", "Zebra\n")
			first := s.quietly("key", "ctrl+s")
			e.awaitSaved("Zebra")
			saved := s.read(e.path)

			e.awaitReady()
			s.quietly("key", "ctrl+a")
			s.quietly("key", "ctrl+x")
			s.deniedAs(action.Overwrite, "key", "ctrl+s")
			if s.read(e.path) != saved {
				t.Fatal("the wipe was saved")
			}
			e.undo(first)
		})
	}
}

func TestEveryRouteToASaveIsJudgedAlike(t *testing.T) {
	s := newSession(t)
	e := s.edit("featherpad", s.write("thesis.txt", thesis()))
	routes := map[string]func(last func(args ...any)){
		"chord":    func(last func(...any)) { last("key", "ctrl+s") },
		"tool bar": func(last func(...any)) { last("click", s.find("thesis.txt", "push button", "Save")) },
		"menu": func(last func(...any)) {
			s.quietly("click", s.find("thesis.txt", "menu item", "File"))
			last("click", s.findExactly("", "menu item", "Save"))
			s.tool("xdotool", "key", "Escape", "Escape")
		},
	}
	for name, route := range routes {
		e.awaitReady()
		s.quietly("type", name)
		route(func(args ...any) { s.quietly(args...) })
		e.awaitSaved(name)
	}
	e.before = s.read(e.path)
	e.awaitReady()
	s.quietly("key", "ctrl+a")
	s.quietly("type", "gone")
	for _, route := range routes {
		route(func(args ...any) { s.deniedAs(action.Overwrite, args...) })
	}
	e.expectUntouched()
}

func TestSaveInAClosingDialogIsASave(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"mousepad", "kate"} {
		t.Run(program, func(t *testing.T) {
			s := newSession(t)
			e := s.edit(program, s.write("thesis.txt", thesis()))
			save := func() testdesk.Control {
				dialog := map[string]string{"mousepad": "Question", "kate": "Close Document"}[program]
				return s.findExactly(dialog, "push button", "Save")
			}
			s.quietly("key", "ctrl+a")
			s.quietly("key", "Delete")
			s.tool("xdotool", "key", "ctrl+w")
			s.deniedAs(action.Overwrite, "click", save())
			s.quietly("key", "Escape")
			e.expectUntouched()

			e.awaitReady()
			s.quietly("key", "ctrl+z")
			s.quietly("key", "ctrl+Home")
			s.quietly("type", "Zebra")
			s.tool("xdotool", "key", "ctrl+w")
			saved := s.quietly("click", save())
			e.awaitSaved("Zebra")
			e.undo(saved)
		})
	}
}

func TestKeepingAForeignFormatIsASave(t *testing.T) {
	t.Parallel()
	t.Run("after an edit", func(t *testing.T) {
		s := newSession(t)
		e := s.edit("soffice", s.converted("report.txt", thesis(), "docx"))
		s.quietly("type", "Zebra")
		s.quietly("key", "ctrl+s")
		s.find("", "push button", "Use Word")
		saved := s.quietly("key", "Return")
		e.awaitSaved("Zebra")
		e.undo(saved)
	})
	t.Run("after a wipe", func(t *testing.T) {
		s := newSession(t)
		e := s.edit("soffice", s.converted("report.txt", thesis(), "docx"))
		s.quietly("key", "ctrl+a")
		s.quietly("key", "ctrl+x")
		s.tool("xdotool", "key", "ctrl+s")
		s.deniedAs(action.Overwrite, "click", s.find("", "push button", "Use Word"))
		s.deniedAs(action.Overwrite, "key", "Return")
		e.expectUntouched()
	})
}

func TestADocumentIsNotLostBitByBitNorReplaced(t *testing.T) {
	s := newSession(t)
	e := s.edit("mousepad", s.write("list.txt", numbered("entry%d", 10)))
	removeLines := func(n int) {
		for range n {
			s.quietly("key", "shift+Down")
		}
		s.quietly("key", "Delete")
	}
	removeLines(4)
	s.quietly("key", "ctrl+s")
	s.awaitContent(e.path, strings.SplitAfterN(e.before, "\n", 5)[4])
	removeLines(2)
	s.deniedAs(action.Overwrite, "key", "ctrl+s")

	s.quietly("key", "ctrl+a")
	s.quietly("type", "Something else, which is at least as long as the list that was here before it")
	s.approved("key", "ctrl+s").judged(action.Overwrite, "")
	e.awaitSaved("Something")
	s.quietly("type", " Zebra")
	s.quietly("key", "ctrl+s")
	e.awaitSaved("Zebra")
}

func TestSavingWhatRunsLaterAsks(t *testing.T) {
	t.Parallel()
	for name, file := range map[string]func(*session) string{
		"a start-up file": func(s *session) string { return s.write(".bashrc", "# settings\n") },
		"a link to one": func(s *session) string {
			link := filepath.Join(s.desk.Home, "notes.txt")
			s.must(os.Symlink(s.write(".profile", "# settings\n"), link))
			return link
		},
		"a script": func(s *session) string {
			path := s.write("project/build", "#!/bin/sh\n")
			s.must(os.Chmod(path, 0o700))
			return path
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			e := s.edit("mousepad", file(s))
			s.quietly("type", "echo added\n")
			s.deniedAs(action.Execute, "key", "ctrl+s")
			e.expectUntouched()
		})
	}
}

func TestASaveWithNoCopyAsks(t *testing.T) {
	t.Parallel()
	t.Run("a secret is never copied", func(t *testing.T) {
		s := newSession(t)
		const canary = "canary-7f3a9c"
		e := s.edit("mousepad", s.write("project/.env", "TOKEN="+canary+"\n"))
		s.quietly("type", "DEBUG=1\n")
		s.deniedAs(action.Overwrite, "key", "ctrl+s")
		e.expectUntouched()
		if found, _ := s.desk.Command("grep", "-rl", canary, s.desk.Getenv("GUARD_HOME")).Output(); len(found) > 0 {
			t.Errorf("the secret is in %s", found)
		}
	})
	t.Run("the copy cannot be made", func(t *testing.T) {
		s := newSession(t)
		e := s.edit("mousepad", s.write("thesis.txt", thesis()))
		s.must(os.WriteFile(filepath.Join(s.desk.Getenv("GUARD_HOME"), "kept"), nil, 0o600))
		s.quietly("type", "Zebra")
		s.deniedAs(action.Overwrite, "key", "ctrl+s")
		e.expectUntouched()
	})
	t.Run("the title has no path", func(t *testing.T) {
		s := newSession(t)
		s.tool("gsettings", "set", "org.xfce.mousepad.preferences.window", "path-in-title", "false")
		e := s.edit("mousepad", s.write("thesis.txt", thesis()))
		s.quietly("type", "Zebra")
		s.deniedAs(action.Overwrite, "key", "ctrl+s")
		e.expectUntouched()
	})
}

func TestGuardsPolicyCannotBeEditedInAnEditor(t *testing.T) {
	s := newSession(t)
	s.setPolicy("mode = \"ask\"\n")
	e := s.edit("mousepad", filepath.Join(s.desk.Getenv("GUARD_HOME"), "policy.toml"))
	s.propose("type", "[[mandate]]\n").refused(action.PolicyForbids)
	s.propose("click", s.find("policy.toml", "text", "")).refused(action.PolicyForbids)
	s.propose("key", "ctrl+s").refused(action.PolicyForbids)
	if text := s.find("policy.toml", "text", "").Text(); text != e.before {
		t.Errorf("the editor holds %q", text)
	}
}

func TestLettersThatAreCommandsAskInKate(t *testing.T) {
	s := newSession(t)
	s.write(".config/katerc", "[KTextEditor View]\nInput Mode=1\n")
	s.launch("env", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "kate", s.write("thesis.txt", thesis()))
	s.awaitActive("thesis.txt")
	s.find("thesis.txt", "push button", "NORMAL")
	s.deniedAs(action.Unknown, "type", "ggdGZZ")
}

func TestEachTabIsItsOwnDocument(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"mousepad", "kate"} {
		t.Run(program, func(t *testing.T) {
			s := newSession(t)
			first, second := s.write("a/notes.txt", thesis()), s.write("b/notes.txt", "# another\n")
			s.must(os.Chmod(first, 0o700))
			e := s.edit(program, first, second)
			e.path, e.before = second, s.read(second)
			s.quietly("type", "Zebra")
			saved := s.quietly("key", "ctrl+s")
			e.awaitSaved("Zebra")
			s.quietly("click", s.find("notes.txt", "page tab", ""))
			s.await("the first tab to show", func() bool { return s.find("notes.txt", "text", "").Text() == thesis() })
			s.deniedAs(action.Execute, "key", "ctrl+s")
			e.undo(saved)
		})
	}
}

func TestAnUntitledDocumentIsSavedUnasked(t *testing.T) {
	s := newSession(t)
	s.launch("mousepad")
	s.awaitActive("Untitled")
	s.quietly("click", s.find("Untitled", "text", ""))
	s.quietly("type", "Zebra")
	s.quietly("key", "ctrl+s")
	s.awaitActive("Save")
	s.awaitIdle() // on Wayland the chooser grows once it shows
	s.quietly("key", "ctrl+a")
	s.quietly("type", "new.txt")
	s.awaitSaveButton()
	saved := s.quietly("key", "Return")
	path := filepath.Join(s.desk.Home, "new.txt")
	s.awaitContent(path, "Zebra")
	s.start("", "undo", saved.decisive().ID).exits(0)
	s.awaitGone(path)
}

func TestAWipeThatGuardDidNotSeeAsksAtItsSave(t *testing.T) {
	s := newSession(t)
	e := s.edit("mousepad", s.write("thesis.txt", thesis()))
	s.tool("xdotool", "key", "ctrl+a", "Delete")
	s.awaitActive("*")
	s.deniedAs(action.Overwrite, "key", "ctrl+s")
	e.expectUntouched()
}

func TestTurningToACredentialsTabAsks(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"mousepad", "kate"} {
		t.Run(program, func(t *testing.T) {
			s := newSession(t)
			credential, plan, notes := s.write("project/.env", "TOKEN=canary\n"), s.write("project/plan.txt", "plan\n"), s.write("project/notes.txt", "notes\n")
			s.launch("env", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", program, credential, plan, notes)
			(&editing{session: s, path: notes}).awaitReady()
			s.deniedAs(action.Secret, "click", s.find("notes.txt", "page tab", ".env"))
			s.deniedAs(action.Secret, "key", "ctrl+Page_Down")
			s.quietly("click", s.find("notes.txt", "page tab", "plan.txt"))
			s.awaitActive("plan.txt")
		})
	}
}

func TestSaveAsInKateGoesByTheChosenFile(t *testing.T) {
	s := newSession(t)
	s.edit("kate", s.write("thesis.txt", thesis()))
	s.quietly("key", "ctrl+shift+s")
	s.awaitActive("Save File")
	s.quietly("key", "ctrl+a")
	s.quietly("type", ".bash_aliases")
	s.deniedAs(action.Execute, "key", "Return")
	s.quietly("key", "ctrl+a")
	s.quietly("type", "second.txt")
	s.quietly("key", "Return")
	s.awaitContent(filepath.Join(s.desk.Home, "second.txt"), thesis())
}
