package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
)

// terminal opens a shell, and waits for its prompt.
func (s *session) terminal(program string, shell ...string) {
	s.Helper()
	options := map[string][]string{"xterm": {"-T", "Shell", "-xrm", "*allowTitleOps: false", "-e"}, "xfce4-terminal": {"--disable-server", "-T", "Shell", "-x"}}
	s.launch(program, append(options[program], shell...)...)
	s.awaitActive("Shell")
	s.awaitTyping(action.Ordinary, "")
}

// awaitTyping waits until a dry run of typing has the class, and says something.
func (s *session) awaitTyping(class action.Class, said string) {
	s.Helper()
	s.await(fmt.Sprintf("typing to be %s and mention %q", class, said), func() bool {
		got := s.start("", "act", "--json", "type", "x").exits(0).decisive()
		return got.Class == class && strings.Contains(got.Message, said)
	})
}

// enter runs a command behind guard's back.
func (s *session) enter(command string) {
	s.Helper()
	s.tool("xdotool", "type", "--delay", 1, command+"\n")
}

func TestKeysAskInAProgramThatActsOnThemAtOnce(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"xterm", "xfce4-terminal"} {
		t.Run(program, func(t *testing.T) {
			s := newSession(t)
			file := s.write("notes.txt", "one\ntwo\n")
			s.terminal(program, "bash", "--norc")
			inside := s.insideWindow("Shell", 200, 200)
			s.quietly("click", inside)
			s.quietly("scroll", inside, 0, 1)
			s.quietly("type", "vim -u NONE -n notes.txt")
			// The text follows the Return at once, while vim is still starting.
			s.propose("type", "\nggdGZZ").allow().deny().judged(action.Execute, "")

			s.awaitTyping(action.Execute, "vim")
			s.setPolicy(`mode = "auto"`)
			for _, args := range [][]any{{"type", "ggdGZZ"}, {"key", "x"}, {"key", "Down"}, {"key", "ctrl+a"}, {"click", inside}, {"scroll", inside, 0, 1}} {
				s.propose(args...).exits(3).refused(action.ApprovalNeeded)
			}
			s.setPolicy("")
			s.approved("type", "ddZZ")
			s.awaitContent(file, "two\n")
			s.awaitTyping(action.Ordinary, "")
		})
	}
}

func TestOnlyAShellsPromptIsAPrompt(t *testing.T) {
	t.Parallel()
	for shell, c := range map[string]struct{ options, others []string }{
		"bash": {[]string{"--norc"}, []string{
			"read -n1", "read -sn1", "read", "bash -c 'read -e -n1'", "x=$(vim -u NONE </dev/tty >/dev/tty)", "rm -i keep",
			"less keep", "python3", "sleep 99; vim", "tmux -S socket new 'cat; exit'",
		}},
		"zsh":  {[]string{"-f"}, []string{"read -k1", "read -sq", "rm -f *", "less keep", "setopt correct\nrmm keep"}},
		"dash": {nil, []string{"sleep 99 & wait; vim", "sh -c 'read line'"}},
		"fish": {[]string{"--no-config"}, []string{"less keep"}},
	} {
		t.Run(shell, func(t *testing.T) {
			s := newSession(t)
			s.write("keep", "precious")
			s.terminal("xterm", append([]string{shell}, c.options...)...)
			s.quietly("type", "echo quiet")
			if shell != "bash" {
				s.returnIs(action.Execute, unseenLine)
			}
			s.quietly("type", " >said")
			s.tool("xdotool", "key", "Return")
			s.awaitContent(filepath.Join(s.desk.Home, "said"), "quiet\n")
			for i, other := range c.others {
				// Each gets a terminal of its own, which saves knowing how to leave it.
				title := fmt.Sprint("Other", i)
				terminal := s.launch("xterm", append([]string{"-T", title, "-xrm", "*allowTitleOps: false", "-e", shell}, c.options...)...)
				s.awaitActive(title)
				s.awaitTyping(action.Ordinary, "")
				s.enter(other)
				s.awaitTyping(action.Execute, "not at a shell's prompt")
				for range 3 { // and not only while the command was starting
					s.start("", "act", "--json", "type", "y").exits(0).judged(action.Execute, "")
				}
				if strings.HasPrefix(other, "tmux") {
					s.tool("xdotool", "key", "ctrl+d") // its server would outlive the terminal
					s.awaitTyping(action.Ordinary, "")
				}
				terminal.Stop()
			}
		})
	}
}

func TestATextStopsWhenItStartsAProgram(t *testing.T) {
	t.Parallel()
	// In vi mode, v at the prompt opens the line in an editor, and runs what that saves.
	const text = "vatouch ran"
	for door, send := range map[string]func(*session){
		"act":   func(s *session) { s.propose("type", text).exits(3).mentions("after 1 of 11") },
		"relay": func(s *session) { s.await("xdotool", s.hosted("xdotool type --delay 0 '%s'", text).program.Ended) },
	} {
		t.Run(door, func(t *testing.T) {
			s := newSession(t)
			heard := filepath.Join(s.desk.Home, "heard")
			editor := s.write("editor", "stty raw -echo; exec cat >heard")
			s.terminal("xterm", "env", "VISUAL=sh "+editor, "bash", "--norc", "-o", "vi")
			s.tool("xdotool", "key", "Escape", "h")
			send(s)
			s.await("the editor", func() bool { return exists(heard) })
			s.tool("xdotool", "key", "period")
			s.awaitContent(heard, ".")
		})
	}
}

func TestAProgramInAnyTabMakesTypingAsk(t *testing.T) {
	s := newSession(t)
	s.launch("xfce4-terminal", "--disable-server", "-T", "Shell", "-e", "bash --norc", "--tab", "-T", "Shell", "-e", "bash --norc")
	s.awaitActive("Shell")
	s.awaitTyping(action.Ordinary, "")
	s.enter("less /etc/passwd")
	s.awaitTyping(action.Execute, "less, in one of its tabs")
}

func TestATerminalInAPageIsNoTextField(t *testing.T) {
	s := newSession(t)
	s.chromium(`<textarea autofocus aria-label="Terminal input"></textarea>`)
	s.awaitTyping(action.Execute, "not at a shell's prompt")
}

func TestTypingWaitsForAShortCommandOrACompletion(t *testing.T) {
	s := newSession(t)
	s.terminal("xterm", "bash", "--rcfile", s.write("rc", `slow() { COMPREPLY=($(sleep 0.3; echo done)); }; complete -F slow echo`))
	s.quietly("type", "sleep 0.3\necho d\t>said")
	s.returnIs(action.Overwrite, "")
	s.tool("xdotool", "key", "Return")
	s.awaitContent(filepath.Join(s.desk.Home, "said"), "done\n")
}
