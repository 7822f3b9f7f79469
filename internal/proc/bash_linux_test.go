package proc

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// shellOnPty is a real shell, with the test for its terminal.
type shellOnPty struct {
	*testing.T
	keyboard *os.File
	pid      int
}

func startShell(t *testing.T, user *syscall.Credential, argv ...string) shellOnPty {
	t.Helper()
	shell := exec.Command(argv[0], argv[1:]...)
	shell.Dir, shell.Env = "/", []string{"PATH=/usr/bin:/bin", "TERM=xterm", "HISTFILE=", "HOME=" + t.TempDir(), "LANG=C.UTF-8"}
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Credential: user}
	keyboard, err := pty.Start(shell)
	if err != nil {
		t.Fatal(err)
	}
	go func() { _, _ = io.Copy(io.Discard, keyboard) }()
	t.Cleanup(func() { _, _, _ = shell.Process.Kill(), shell.Wait(), keyboard.Close() })
	return shellOnPty{t, keyboard, shell.Process.Pid}
}

// after sends keys, and waits for the shell to be as it should.
func (s shellOnPty) after(keys string, holds func(Bash, error) bool) {
	s.Helper()
	if _, err := s.keyboard.WriteString(keys); err != nil {
		s.Fatal(err)
	}
	for giveUp := time.Now().Add(30 * time.Second); ; time.Sleep(2 * time.Millisecond) {
		var b Bash
		var err error
		waits := SleptThrough(Threads(s.pid), func() { b, err = BashOf(s.pid) })
		if waits && holds(b, err) {
			return
		}
		if time.Now().After(giveUp) {
			b.Variables = nil
			s.Fatalf("after %q the shell is %+v, %v", keys, b, err)
		}
	}
}

func holding(line string, ready bool) func(Bash, error) bool {
	return func(b Bash, err error) bool { return err == nil && b.Line == line && b.Ready == ready }
}

func TestALineIsReadyOnlyWhereReturnWouldRunItAlone(t *testing.T) {
	for keys, want := range map[string]Editor{
		"ls é":                              {Line: "ls é", Ready: true},
		"rm x\x01echo \x05\x7fy":            {Line: "echo rm y", Ready: true},
		"ls /et\t":                          {Line: "ls /etc/", Ready: true},
		"true\r\r# note\r\x1b[A\x1b[A 1":    {Line: "true 1", Ready: true},
		"set -o vi\rls":                     {Line: "ls", Ready: true},
		"for x in 1\rdo :\rdone\rls":        {Line: "ls", Ready: true},
		"rm 'x\rls":                         {Line: "ls"},
		"rm \\\rls":                         {Line: "ls"},
		"true &&\rls":                       {Line: "ls"},
		"sh <<end\rls":                      {Line: "ls"},
		"echo $(\rls":                       {Line: "ls"},
		"unset PS1 PS2\rrm \\\rls":          {Line: "ls"},
		"read -e x\rls":                     {Line: "ls"},
		"PROMPT_COMMAND='read -e x'\rls":    {Line: "ls"},
		"ls\x12":                            {Line: "ls"},
		"ls\x18":                            {Line: "ls"},
		"ls\x16":                            {Line: "ls"},
		"bind '\"\\r\": \"; rm x\\n\"'\rls": {Line: "ls"},
	} {
		t.Run(keys, func(t *testing.T) {
			s := startShell(t, nil, "bash", "--norc")
			s.after("", holding("", true))
			s.after(keys, holding(want.Line, want.Ready))
		})
	}
}

func TestARunningLineIsStillKnown(t *testing.T) {
	s := startShell(t, nil, "bash", "--norc")
	s.after("", holding("", true))
	s.after("cat | wc", holding("cat | wc", true))
	before, _ := EditorOf(s.pid)
	s.after("\r", func(b Bash, _ error) bool {
		return b.Editor == Editor{Line: "cat | wc", Running: true, Commands: before.Commands + 1, Read: before.Read + 1}
	})
	s.after("\x04", holding("", true))
}

func TestWhatAShellHasBeenToldIsRead(t *testing.T) {
	s := startShell(t, nil, "bash", "--norc")
	s.after("", func(b Bash, err error) bool {
		return err == nil && b.Ready && !b.Traps && !b.OtherBuiltins && len(b.Aliases)+len(b.Functions)+len(b.Hashed)+len(b.Files) == 0
	})
	s.after("alias l='rm -r'; cat() { :; }; hash -p /bin/rm ls; x=1; export Y=2; declare -n z=Y; cd /usr; exec 7</etc/passwd\r", func(b Bash, _ error) bool {
		return b.Aliases["l"] == "rm -r" && slices.Equal(b.Functions, []string{"cat"}) && b.Hashed["ls"] == "/bin/rm" && b.Directory == "/usr" &&
			b.Variables["x"] == Variable{"1", false, true} && b.Variables["Y"] == Variable{"2", true, true} && !b.Variables["z"].Plain &&
			slices.Equal(b.Files, []string{"/etc/passwd"})
	})
	s.after("trap : DEBUG\r", func(b Bash, _ error) bool { return b.Traps && !b.OtherBuiltins })
	s.after("trap - DEBUG; enable -n echo\r", func(b Bash, _ error) bool { return !b.Traps && b.OtherBuiltins })
	s.after("exec >/dev/null\r", func(_ Bash, err error) bool { return err != nil })
}

func TestOnlyThisUsersBashIsRead(t *testing.T) {
	shells := map[string]shellOnPty{"dash": startShell(t, nil, "dash")}
	if os.Getuid() == 0 {
		shells["another user's"] = startShell(t, &syscall.Credential{Uid: 65534, Gid: 65534}, "bash", "--norc")
	}
	if exec.Command("unshare", "-m", "true").Run() == nil {
		shells["in a container"] = startShell(t, nil, "unshare", "-m", "bash", "--norc")
	}
	for name, s := range shells {
		// It is at its prompt once it has run a command.
		s.after("cd /usr\r", func(b Bash, _ error) bool { return b.Directory == "/usr" })
		if e, err := EditorOf(s.pid); err == nil {
			t.Errorf("%s: read as %+v", name, e)
		}
	}
}
