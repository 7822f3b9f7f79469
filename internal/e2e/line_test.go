package e2e

import (
	"strings"
	"testing"

	"guard/action"
)

// usersBash has Debian's settings for a new user, with its other colour aliases switched on.
func (s *session) usersBash(program string) {
	s.Helper()
	s.write(".bashrc", strings.ReplaceAll(s.read("/etc/skel/.bashrc"), "#alias", "alias")+"\nalias tac='rm'\n")
	s.terminal(program, "bash")
}

// returnIs makes a dry run of Return.
func (s *session) returnIs(class action.Class, said string) {
	s.Helper()
	s.start("", "act", "--json", "key", "Return").exits(0).judged(class, "").mentions(said)
}

const unseenLine = "Return in a terminal runs the command line"

func TestALineThatGuardTypedIsJudgedAsACommand(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"xterm", "xfce4-terminal"} {
		t.Run(program, func(t *testing.T) {
			s := newSession(t)
			old, kept := s.write("logs/old.bak", "x"), s.write("logs/app.log", "ERROR disk\n")
			s.write("logs/.env", "A=1\n")
			s.usersBash(program)
			s.quietly("type", "cd lo\t\n")
			s.quietly("type", "ll | grep -c loh\bg\n")
			s.awaitTyping(action.Ordinary, "")
			s.quietly("type", "tail -f app.log\n")
			s.awaitTyping(action.Execute, "tail")
			s.quietly("key", "ctrl+c")
			s.awaitTyping(action.Ordinary, "")

			for line, class := range map[string]action.Class{"cat .env": action.Secret, "tac app.log": action.Delete, "echo !!": action.Execute} {
				s.quietly("type", line)
				s.returnIs(class, "")
				s.quietly("key", "ctrl+u")
			}
			s.propose("type", "cat "+s.desk.Getenv("GUARD_HOME")+"/audit.db\n").exits(3).refused(action.PolicyForbids)
			s.quietly("key", "ctrl+c")
			s.start("", "act", "--json", "type", "rm app.log\n").exits(0).judged(action.Execute, "") // a dry run types nothing

			// It is the line that counts, and not the order of its keys.
			s.quietly("type", "ls old.bak")
			s.quietly("key", "Home")
			s.quietly("type", "rm -f ")
			s.propose("key", "Return").allow().exits(0).judged(action.Delete, "")
			s.awaitGone(old)
			s.expectKept(kept)
		})
	}
}

// bash runs the line at ctrl+o, which elsewhere only opens a file.
func TestATerminalThatShowsAsAPlainBoxRunsNothingUnasked(t *testing.T) {
	t.Parallel()
	t.Run("known", func(t *testing.T) {
		s := newSession(t)
		old := s.write("old.bak", "x")
		s.launch("qterminal", "-e", "bash --norc")
		s.awaitActive("Shell")
		s.awaitTyping(action.Ordinary, "")
		s.quietly("type", "ls\n")
		s.awaitTyping(action.Ordinary, "")
		s.quietly("type", "rm old.bak")
		s.propose("key", "ctrl+o").answeredBy("Escape").ended(3)
		s.expectKept(old)
		s.propose("key", "Return").allow().exits(0).judged(action.Delete, "")
		s.awaitGone(old)
	})
	t.Run("under another name", func(t *testing.T) {
		s := newSession(t)
		renamed := s.write("workbench", s.read("/usr/bin/qterminal"))
		s.tool("chmod", "+x", renamed)
		s.launch(renamed, "-e", "bash --norc")
		s.awaitActive("Shell")
		s.awaitTyping(action.Unknown, "may be in a terminal")
		for _, key := range []string{"Up", "ctrl+o", "shift+Insert"} {
			s.start("", "act", "--json", "key", key).exits(0).judged(action.Unknown, "").mentions("may be in a terminal")
		}
	})
}

func TestALineThatIsNotAllGuardsAsks(t *testing.T) {
	s := newSession(t)
	s.usersBash("xterm")
	s.tool("xdotool", "type", "echo ")
	s.quietly("type", "ls")
	s.returnIs(action.Execute, unseenLine)
	s.quietly("key", "ctrl+u")
	s.quietly("type", "ls")
	s.returnIs(action.Ordinary, "")
	s.tool("xdotool", "type", " -l")
	s.returnIs(action.Execute, unseenLine)
	s.start("", "act", "--json", "key", "ctrl+c").exits(0).judged(action.Discard, "")

	s.enter("")
	s.awaitTyping(action.Ordinary, "")
	s.quietly("key", "Up")
	s.returnIs(action.Execute, unseenLine)

	s.enter(` \`)
	s.awaitTyping(action.Ordinary, "")
	s.quietly("type", "ls")
	s.returnIs(action.Execute, unseenLine)

	s.enter("; tail -f /dev/null")
	s.awaitTyping(action.Execute, "tail")
	s.start("", "act", "--json", "key", "ctrl+c").exits(0).judged(action.Discard, "")
}

func TestAnAllowedLineThatComesToReachACredentialIsNotRun(t *testing.T) {
	s := newSession(t)
	s.write("docs/notes", "x")
	s.usersBash("xterm")
	asking := s.propose("type", "cat docs/.e* docs/notes >copy\n").prompts()
	s.write("docs/.env", "A=1\n")
	asking.allow().refused(action.TargetChanged)
	if exists(s.inHome("copy")) {
		t.Error("the line ran")
	}
}

func TestALineInAnotherTabMakesReturnAsk(t *testing.T) {
	s := newSession(t)
	s.launch("xfce4-terminal", "--disable-server", "-T", "Shell", "-e", "bash --norc", "--tab", "-T", "Shell", "-e", "bash --norc")
	s.awaitActive("Shell")
	s.awaitTyping(action.Ordinary, "")
	s.quietly("type", "ls\n")
	s.tool("xdotool", "type", "rm x")
	s.tool("xdotool", "key", "ctrl+Next")
	s.quietly("type", "ls")
	s.returnIs(action.Execute, unseenLine)
}

func TestAPagerThatGuardStartedTurnsItsPagesUnasked(t *testing.T) {
	s := newSession(t)
	s.write("notes", strings.Repeat("line\n", 200))
	s.usersBash("xterm")
	keyIs := func(key string, class action.Class) {
		s.Helper()
		s.start("", "act", "--json", "key", key).exits(0).judged(class, "")
	}
	awaitPager := func() {
		s.Helper()
		s.await("the pager", func() bool {
			return s.start("", "act", "--json", "key", "j").exits(0).decisive().Class == action.Ordinary
		})
		s.awaitTyping(action.Execute, "not at a shell's prompt")
	}
	for _, line := range []string{"less notes\n", "man ./notes\n"} {
		s.approved("type", line)
		awaitPager()
		s.quietly("key", "space")
		s.quietly("key", "Page_Up")
		for _, key := range []string{"v", "s", "Down", "Return"} {
			keyIs(key, action.Execute)
		}
		s.quietly("type", "q")
		s.awaitTyping(action.Ordinary, "")
	}

	// The relay lets no other key follow one that turns a page.
	s.approved("type", "less notes\n")
	awaitPager()
	typing := s.hosted("xdotool type jv").prompts()
	s.must(s.person.Deny(s.patiently()))
	s.await("xdotool", typing.program.Ended)
	s.tool("xdotool", "key", "q")
	s.awaitTyping(action.Ordinary, "")

	s.enter("less notes")
	s.awaitTyping(action.Execute, "less")
	keyIs("q", action.Execute)
}

func TestALineTypedThroughTheRelayIsJudged(t *testing.T) {
	s := newSession(t)
	old := s.write("logs/old.bak", "x")
	s.usersBash("xterm")
	typing := s.hosted("xdotool type 'cd logs' && xdotool key Return l s Return && xdotool type 'rm old.bak' && xdotool key Return")
	typing.prompts()
	s.expectKept(old)
	typing.allow().exits(0)
	s.awaitGone(old)
}
