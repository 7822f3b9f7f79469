package e2e

import (
	"fmt"
	"image"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
)

// expectStored searches the bytes of the state folder and its witness: for the canary, and for what must be there.
func (s *session) expectStored(wanted ...string) {
	s.Helper()
	var all strings.Builder
	home := s.desk.Getenv("GUARD_HOME")
	for _, folder := range []string{home, home + ".witness"} {
		s.must(filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			content := s.read(path)
			if at := strings.Index(content, canary[1:6]); at >= 0 {
				s.Errorf("the canary is in %s: %q", path, content[max(0, at-100):min(len(content), at+40)])
			}
			all.WriteString(content)
			return err
		}))
	}
	for _, text := range wanted {
		if !strings.Contains(all.String(), text) {
			s.Errorf("%q is not stored", text)
		}
	}
}

// closeInVain has a window's title quoted in a dry run, on a card and in a refusal.
func (s *session) closeInVain() {
	s.Helper()
	s.start("", "act", "key", "alt+F4").exits(0)
	s.proposeJSON(`{"op":"key","keys":"alt+F4","warning":"careful"}`).deny()
}

func TestTheQueryOfAPageWithNoTitleIsNotLogged(t *testing.T) {
	t.Parallel()
	for name, browse := range map[string]func(*session, string){
		"chromium": func(s *session, address string) {
			s.startChromium(address, accessibleChromium[:3:3], image.Pt(600, 380))
		},
		"firefox": func(s *session, address string) { s.startFirefox(address, 1, image.Pt(700, 500)) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprintf(w, `<!doctype html><meta charset=utf-8><button>Delete account</button><p><a href=#>https://ann:%[1]s@example.org/a#%[1]s</a>`, canary)
			}))
			t.Cleanup(server.Close)
			browse(s, server.URL+"/reset.html?token="+canary+"&q=my%20"+canary+"#"+canary)
			button := s.find("", "push button", "Delete account")
			s.propose("click", button).deny().judged(action.Delete, "Delete account")
			s.start("", "act", "click", s.find("", "link", "example.org")).exits(0).mentions(canary)
			s.closeInVain()
			if s.expectStored("Delete account", server.URL, "example.org/a#"); name == "chromium" {
				s.expectStored("/reset.html?‹dropped› - Chromium")
			}
		})
	}
}

func TestATerminalsTitleIsNotLogged(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"xterm", "xfce4-terminal"} {
		t.Run(program, func(t *testing.T) {
			s := newSession(t)
			// As many a prompt does, this one names the window after the last command.
			settings := s.write("rc", `trap 'printf "\e]0;%s\a" "$BASH_COMMAND"' DEBUG; true Shell`)
			s.launch(program, map[string]string{"xterm": "-e", "xfce4-terminal": "-x"}[program], "bash", "--rcfile", settings)
			s.awaitActive("Shell")
			s.enter("true login ann " + canary)
			s.awaitActive(canary)
			s.awaitTyping(action.Ordinary, "")
			s.quietly("type", "ls")
			s.propose("key", "Return").deny()
			for _, y := range []int{-8, 200} { // its title bar, and its text
				s.start("", "act", "click", s.insideWindow(canary, 200, y)).exits(0)
			}
			s.closeInVain()
			s.expectStored(`"app":"`+program, "the shell has a trap")
		})
	}
}

func TestAPasswordTypedAtAPromptIsNotKept(t *testing.T) {
	s := newSession(t)
	s.terminal("xterm", "bash", "--norc")
	password := strings.ToLower(canary) // as a program's name might be
	s.quietly("type", password)
	s.returnIs(action.Execute, password)
	s.expectStored()
	s.propose("key", "Return").deny()
	s.expectStored("may do more than read")
}

func TestAPasswordManagersTitleIsNotLogged(t *testing.T) {
	s := newSession(t)
	s.tool("sh", "-c", `printf 'sesame\nsesame\n' | keepassxc-cli db-create -q -p -t 100 "$0"`, canary+".kdbx")
	// Or else it would hand the file to any other that this user runs.
	s.write(".config/keepassxc/keepassxc.ini", "[General]\nSingleInstance=false\nUpdateCheckMessageShown=true\n[GUI]\nCheckForUpdates=false\n")
	s.launch("env", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "TMPDIR="+s.desk.Home, "keepassxc", canary+".kdbx")
	s.awaitActive(canary)
	s.start("", "act", "click", s.find(canary, "label", canary)).exits(0)
	s.start("", "act", "click", s.find(canary, "menu item", "Tools")).exits(0)
	s.closeInVain()
	s.expectStored(`"app":"keepassxc"`, "Tools")
}

func TestLoggedCommandsLoseTheirSecrets(t *testing.T) {
	s := newSession(t)
	s.setPolicy("mode = 'auto'\nlog_shell_arguments = true")
	for _, arguments := range []string{"'https://example.org/a?k=%s'", "https://ann:%s@example.org", "--password %s", "API_KEY=%s", "9fK2%sX7qZ4bV1mN8p"} {
		s.start("", "shell", "-c", "touch report-2026.txt "+fmt.Sprintf(arguments, canary)).ended(3)
	}
	s.start("", "shell", "-c", "ghp_"+strings.Repeat(canary, 4)).ended(3) // pasted in place of a command
	s.expectStored("touch report-2026.txt 'https://example.org/a?‹dropped›'")
	if rows := s.loggedUnder(action.Shell); len(rows) != 6 || len(rows[0].Detail) != 32 || rows[0].Window != s.desk.Home {
		t.Errorf("the log has %+v", rows)
	}
}
