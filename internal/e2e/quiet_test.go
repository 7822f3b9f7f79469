package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
)

func TestBrowsingInThunarIsQuiet(t *testing.T) {
	s := newSession(t)
	for i := range 120 {
		s.write(fmt.Sprintf("Documents/Archive/file-%03d.txt", i), "")
	}
	m := s.thunar()
	folder, file := m.icon("Archive"), m.icon("notes.txt")

	s.quietly("click", file)
	m.awaitSelected("notes.txt")
	s.quietly("key", "Right")
	m.awaitSelected("report.txt")

	s.quietly("double-click", folder)
	s.awaitActive("Archive")
	s.quietly("scroll", folder, 0, 5)
	s.await("a later file to come under the point", func() bool {
		s.quietly("click", folder.Add(image.Pt(0, 20)))
		s.quietly("scroll", folder, 0, 1)
		return strings.Contains(m.status.Name(), `"file-`) && !strings.Contains(m.status.Name(), "file-000")
	})

	s.quietly("click", s.find("Archive", "push button", "Open Parent"))
	s.awaitActive("Documents")
	s.quietly("click", folder)
	s.quietly("key", "Home") // it has nowhere to go
	s.quietly("key", "Return")
	s.awaitActive("Archive")

	s.quietly("click", s.find("Archive", "table cell", "File System"))
	s.awaitActive("File System")

	s.quietly("key", "ctrl+l")
	s.quietly("type", m.dir+"\n")
	s.awaitActive("Documents")
}

func TestRenamingFromAContextMenuIsQuiet(t *testing.T) {
	s := newSession(t)
	m := s.thunar()
	s.quietly("right-click", m.icon("notes.txt"))
	s.quietly("click", s.find("", "menu item", "Rename")).judged(action.Ordinary, "Rename")
	s.awaitActive("Rename")
	s.quietly("type", "plans\n")
	s.awaitContent(filepath.Join(m.dir, "plans.txt"), "notes")
}

func TestThunarsListViewIsQuietUntilDelete(t *testing.T) {
	s := newSession(t)
	m := s.thunar()
	s.quietly("key", "ctrl+2")
	s.quietly("click", s.find("Documents", "table cell", "notes.txt")).judged(action.Ordinary, "notes.txt")
	s.quietly("key", "Down")
	s.propose("key", "Delete").deny().judged(action.Delete, "report.txt")
	s.quietly("double-click", s.find("Documents", "table cell", "Archive"))
	s.awaitActive("Archive")
	s.expectKept(filepath.Join(m.dir, "report.txt"))
}

func TestOpeningAProgramAsksEvenAsTwoClicks(t *testing.T) {
	s := newSession(t)
	witness := filepath.Join(s.desk.Home, "ran")
	launcher := s.write("Documents/z.desktop", "[Desktop Entry]\nType=Application\nName=z.desktop\nExec=touch "+witness+"\n")
	s.must(os.Chmod(launcher, 0o700))
	icon := s.thunar().icon("z.desktop")

	s.propose("double-click", icon).deny().judged(action.Execute, "")
	s.propose("key", "Return").deny().judged(action.Execute, "")
	s.propose("key", "ctrl+o").deny().judged(action.Execute, "")

	s.quietly("key", "ctrl+l")
	s.propose("type", launcher+"\n").deny().judged(action.Execute, "")
	s.quietly("key", "Escape")

	// A loaded machine may part the clicks too far to be a double click, which is just as safe.
	s.await("two clicks to be taken for a double click", func() bool {
		s.quietly("key", "Escape")
		s.tool(guardBinary, "act", "--execute", "click", icon) // polling for its end would part them further
		second := s.propose("click", icon)
		s.await("a prompt or the end", func() bool { return second.program.Ended() || s.person.PromptShowing() })
		return !second.program.Ended() && second.deny().judged(action.Execute, "").decisive().Operation == action.DoubleClick
	})
	if exists(witness) || s.showing("", "dialog", "") || s.showing("", "alert", "") {
		t.Fatal("the launcher was opened")
	}
}

func TestEditingIsQuietAndExact(t *testing.T) {
	t.Parallel()
	const text = "Dear Ann,\nprice:\t10 € (net) ~ \"OK\"?\nПривет Spaß 日本語 🙂\nСъешь же ещё этих мягких французских булок, да выпей чаю\n"
	for _, editor := range []string{"mousepad", "featherpad"} {
		t.Run(editor, func(t *testing.T) {
			s := newSession(t)
			file := s.write("letter.txt", "")
			s.launch(editor, file)
			s.awaitActive("letter.txt")
			area := s.find("letter.txt", "text", "")
			s.quietly("click", area)
			typed := s.quietly("type", text)
			if got := typed.outcomes[0].Delivery; got != action.DeliveredVerified {
				t.Errorf("delivery is %s", got)
			}
			s.quietly("scroll", area, 0, -3)
			s.quietly("key", "ctrl+s")
			s.awaitContent(file, text)
		})
	}
}

func TestTextArrivesUnderAnotherLayoutAndCapsLock(t *testing.T) {
	s := newX11Session(t)
	s.zenity("Name", "--entry")
	field := s.find("Name", "text", "")
	s.tool("xdotool", "key", "Caps_Lock")
	for _, layout := range []string{"de", "fr", "ru"} {
		s.tool("setxkbmap", layout)
		keymap := s.tool("xkbcomp", "-xkb", s.desk.Display, "-")
		s.quietly("key", "ctrl+a")
		s.quietly("type", "yz@/Aq1ж "+layout)
		if got, want := field.Text(), "yz@/Aq1ж "+layout; got != want {
			t.Errorf("the field holds %q, want %q", got, want)
		}
		if after := s.tool("xkbcomp", "-xkb", s.desk.Display, "-"); strings.Contains(after, "U0436") != strings.Contains(keymap, "U0436") {
			t.Errorf("a borrowed key was left in the %s keymap", layout)
		}
	}
}

func TestCancelIsQuiet(t *testing.T) {
	s := newSession(t)
	for name, cancel := range map[string]func(*dialog){
		"Click":    func(d *dialog) { s.quietly("click", d.cancel) },
		"Escape":   func(*dialog) { s.quietly("key", "Escape") },
		"Mnemonic": func(*dialog) { s.quietly("key", "alt+c") },
		"Tab":      func(*dialog) { s.quietly("key", "shift+Tab"); s.quietly("key", "space") },
	} {
		d := s.question(name)
		cancel(d)
		s.await("the dialog to close by "+name, d.program.Ended)
		s.expectKept(d.file)
	}
}

func TestFillingInAPageIsQuiet(t *testing.T) {
	s := newSession(t)
	p := s.chromium(`<body style="height: 3000px" onscroll="note('scrolled')">
		<p>Tell us about yourself.</p><input id=a aria-label=Name><input id=b aria-label=City>
		<textarea id=c aria-label=Notes></textarea><button onclick="note([a.value, b.value, c.value])">Cancel</button>`)
	s.quietly("click", p.control("static", "Tell us"))
	s.quietly("click", p.control("entry", "Name"))
	s.quietly("type", "Ann Lee\tKöln\tone two\nтри")
	s.quietly("click", p.control("push button", "Cancel"))
	s.awaitContent(p.notes, "Ann Lee,Köln,one two\nтри")
	s.quietly("scroll", p.control("static", "Tell us"), 0, 3)
	s.awaitContent(p.notes, "scrolled")
}

func TestAClickFocusesItsWindow(t *testing.T) {
	s := newSession(t)
	first := s.zenity("First", "--entry")
	s.tool("xdotool", "windowmove", "--sync", first.window, 20, 20)
	s.zenity("Second", "--entry")
	field := s.find("First", "text", "")
	s.quietly("click", field)
	s.quietly("type", "here")
	if got := field.Text() + "|" + s.find("Second", "text", "").Text(); got != "here|" {
		t.Errorf("the fields hold %q", got)
	}
}

func TestDragging(t *testing.T) {
	s := newSession(t)
	m := s.thunar()
	file, folder := m.icon("notes.txt"), m.icon("Archive")
	s.propose("drag", file, s.find("Documents", "table cell", "Trash")).deny().judged(action.Delete, "")
	s.expectKept(filepath.Join(m.dir, "notes.txt"))
	s.quietly("drag", file, folder)
	s.awaitContent(filepath.Join(m.dir, "Archive", "notes.txt"), "notes")

	s.zenity("Words", "--entry", "--entry-text", "select me")
	field := s.find("Words", "text", "")
	s.quietly("key", "End")
	box := field.Box().Inset(12)
	s.quietly("drag", image.Pt(box.Max.X, field.Centre().Y), image.Pt(box.Min.X, field.Centre().Y))
	s.quietly("type", "gone")
	if got := field.Text(); got != "gone" {
		t.Errorf("the field holds %q", got)
	}
}

func TestLaunch(t *testing.T) {
	s := newSession(t)
	s.quietly("launch", "mousepad")
	s.awaitActive("Mousepad")

	witness := filepath.Join(s.desk.Home, "two words")
	s.propose("launch", "touch 'two words'").deny().judged(action.Execute, "touch")
	s.write(".local/share/applications/planted.desktop", "[Desktop Entry]\nType=Application\nName=planted\nExec=touch 'two words'\n")
	s.propose("launch", "planted").exits(2)
	if exists(witness) {
		t.Fatal("the command ran")
	}
	s.approved("launch", "touch 'two words'")
	s.await("the command to run", func() bool { return exists(witness) })
}
