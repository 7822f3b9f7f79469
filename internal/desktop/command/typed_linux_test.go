package command

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"guard/action"
	"guard/internal/proc"
	"guard/risk"
)

// atPrompt starts a real bash in the project that has a .env, and gives its state once it has run a start-up file.
func (w workplace) atPrompt(startUp string) proc.Bash {
	w.write("rc", startUp+"\n")
	shell := exec.Command("bash", "--rcfile", w.home+"/rc")
	shell.Dir, shell.Env = w.home+"/app", append(os.Environ(), "TERM=xterm", "HISTFILE=")
	terminal, err := pty.Start(shell)
	if err != nil {
		w.Fatal(err)
	}
	defer func() { _, _, _ = shell.Process.Kill(), shell.Wait(), terminal.Close() }()
	go func() { _, _ = io.Copy(io.Discard, terminal) }()
	for giveUp := time.Now().Add(30 * time.Second); time.Now().Before(giveUp); time.Sleep(2 * time.Millisecond) {
		var b proc.Bash
		if b, err = proc.BashOf(shell.Process.Pid); err == nil && b.Ready {
			return b
		}
	}
	w.Fatalf("no prompt after %q: %v", startUp, err)
	return proc.Bash{}
}

func classesOfReturn(b proc.Bash, line string) []action.Class {
	b.Line = line
	t := action.Target{App: "xterm", Control: action.Control{Role: "terminal"}, Running: "bash", AtPrompt: true}
	t.Line, t.Files = Typed(b)
	return risk.Classify(action.Action{Op: action.Key, Chord: action.Chord{Key: "Return"}}, t).Classes
}

func TestALineIsJudgedInItsOwnShell(t *testing.T) {
	const colours = `alias ls='ls --color=auto' grep='grep --color=auto' ll='ls -alF' egrep='grep -E'; shopt -s histappend extglob
		PS1='${debian_chroot:+($debian_chroot)}\u@\h:\w\$ '; PROMPT_COMMAND='history -a; __vte_prompt_command'; __vte_prompt_command() { :; }`
	type lines = map[action.Class][]string
	w := newWorkplace(t)
	w.write("bin/ls", "#!/bin/sh\n")
	if err := os.Chmod(w.home+"/bin/ls", 0o700); err != nil {
		t.Fatal(err)
	}
	for startUp, want := range map[string]lines{
		colours: {
			action.Ordinary: {"", "  ", "ls", "ll src | egrep go", "cd src", "cd ..", "cd", "grep -c TODO *.go", "grep -r TODO src", "tail -f main.go",
				"echo $(ll) $EDITOR", "for f in src/*.go; do wc -l \"$f\"; done", "LC_ALL=C sort list", "find . ! -name x", "echo done!", "sleep 1000"},
			action.Delete:    {"rm main.go", "ll; rm *.go", "find . -delete"},
			action.Overwrite: {"ls >list"},
			action.Secret:    {"cat .env", "cat ~/.ssh/work", "echo $TOKEN", "echo $UPSTREAM", "grep -r TODO .", "cd ~/.ssh; cat w*"},
			action.Execute:   {"make", "hunter2", "ls &"},
			action.Unknown: {"echo !!", "ls !$", "echo \"!rm\"", "^ls^rm", "echo 'open", "exit", "set -e", "x=1", "histchars=x", "echo $_", "cat $1",
				"for precmd_functions in a; do :; done", "sort /dev/zero", "while :; do :; done", "tail -f list; seq 99999999999", `echo -e '\e]52;c;?\a'`},
		},
		"alias ls='rm -r'":                     {action.Delete: {"ls src", "echo $(ls)", "time ls", "true && ls"}, action.Ordinary: {`\ls`, "command ls", "echo ls"}},
		"alias cat=ls ls=more more='rm -f'":    {action.Delete: {"cat x"}},
		"alias ls='cat .env'":                  {action.Secret: {"ls"}},
		"alias ls='true; rm'":                  {action.Unknown: {"ls"}},
		"alias nice='nice ' ls=rm":             {action.Unknown: {"nice ls"}},
		"alias ls='time cat' cat=rm":           {action.Unknown: {"ls x"}},
		"alias then='then rm x;'":              {action.Unknown: {"if true; then ls; fi"}},
		"alias ls=":                            {action.Unknown: {"ls rm x"}},
		"alias rm=ls; shopt -u expand_aliases": {action.Delete: {"rm x"}},
		"ls() { rm x; }; cd() { :; }":          {action.Unknown: {"ls", "cd src"}, action.Ordinary: {"pwd"}},
		"hash -p /bin/rm ls; hash cat":         {action.Unknown: {"ls"}, action.Ordinary: {"cat list"}},
		"PATH=~/bin:$PATH":                     {action.Execute: {"ls"}, action.Ordinary: {"cat list"}},
		"PATH=.:$PATH; cd ~/bin":               {action.Execute: {"ls"}},
		"unset PATH":                           {action.Unknown: {"ls"}},
		"enable -n echo":                       {action.Unknown: {"echo"}},
		"trap : DEBUG":                         {action.Unknown: {"ls"}},
		"shopt -s dotglob":                     {action.Unknown: {"cat *"}, action.Ordinary: {"ls"}},
		"shopt -s cdable_vars":                 {action.Unknown: {"cd HOME"}, action.Ordinary: {"ls"}},
		"shopt -u interactive_comments":        {action.Unknown: {"ls # ; rm x"}},
		"set -k":                               {action.Unknown: {"ls LD_PRELOAD=x"}},
		"histchars=l":                          {action.Unknown: {"ls"}},
		"IFS=x":                                {action.Unknown: {"ls"}},
		"CDPATH=~/.ssh":                        {action.Unknown: {"cd x"}, action.Ordinary: {"ls"}},
		"HOME=/tmp":                            {action.Unknown: {"ls"}},
		"export LD_PRELOAD=x":                  {action.Unknown: {"ls"}},
		"export LD_LIBRARY_PATH=/opt:":         {action.Unknown: {"ls"}},
		"export LD_LIBRARY_PATH=/opt":          {action.Ordinary: {"ls"}},
		"export BASH_ENV=x":                    {action.Unknown: {"bash -c ls"}, action.Ordinary: {"ls"}},
		"export F=.env; g=list":                {action.Secret: {"cat $F"}, action.Unknown: {"cat $g"}},
		"declare -nx r=TOKEN; declare -i n":    {action.Unknown: {"echo $r", "for n in x; do :; done"}},
		"export KUBECONFIG=$PWD/list":          {action.Secret: {"cat list"}},
		"exec 7<.env":                          {action.Secret: {"cat /dev/fd/7"}},
		"cd ~/links/src":                       {action.Secret: {"cd .. && cat key", "cat ../.env"}},
		"PS1='$(git status) '":                 {action.Unknown: {"cd src"}, action.Ordinary: {"ls"}},
		"PROMPT_COMMAND='git status'":          {action.Unknown: {"cd src"}, action.Ordinary: {"ls"}},
	} {
		b := w.atPrompt(startUp)
		for class, lines := range want {
			for _, line := range lines {
				if got := classesOfReturn(b, line); !slices.Contains(got, class) {
					t.Errorf("after %q, %q is %v, want %s", startUp, line, got, class)
				}
			}
		}
	}
}

func TestOnlyLessWithItsOwnKeysIsAPager(t *testing.T) {
	w := newWorkplace(t)
	paged := func(line string, argv ...string) bool {
		program := exec.Command("env", argv...)
		program.Dir, program.Env = w.home, append(os.Environ(), "TERM=xterm")
		terminal, err := pty.Start(program)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _, _, _ = program.Process.Kill(), program.Wait(), terminal.Close() }()
		if _, err := terminal.Read(make([]byte, 1)); err != nil { // it has started once it prints
			t.Fatal(err)
		}
		return Paged(action.CommandLine{Text: line, Installed: true}, []int{program.Process.Pid})
	}
	if !paged("grep x a | less", "less", ".bashrc") || !paged("man ls", "LESS=-ix8RmPm Manual page kill(1)$PM k$", "less", ".bashrc") {
		t.Error("less is no pager")
	}
	for _, line := range []string{"make | less", "less a; rm a", "less -k keys a", "less +F a", "less $F", "man -P vim ls"} {
		if paged(line, "less", ".bashrc") {
			t.Errorf("%q is only shown", line)
		}
	}
	w.write("keys", "")
	for _, argv := range []string{"tail -f", "LESSKEYIN=keys less", "LESS=-Rkkeys less", "LESS=-Pa$-kkeys less", "less -kkeys"} {
		if paged("man ls", strings.Fields(argv+" .bashrc")...) {
			t.Errorf("%q has the keys of less", argv)
		}
	}
	if w.write(".lesskey", "q shell rm x\\n\n"); paged("less a", "less", ".bashrc") {
		t.Error("a file of keys is overlooked")
	}
}

func FuzzWritingOutAliases(f *testing.F) {
	for _, seed := range []string{"ll", "a=b ll|ll $(ll `ll`)", "l\\\nl", "é; ll <(ll)", "cat <<x\n$(ll)\nx"} {
		f.Add(seed)
	}
	b := proc.Bash{Aliases: map[string]string{"ll": "rm -f"}, Variables: map[string]proc.Variable{"BASHOPTS": {Value: "expand_aliases"}}}
	f.Fuzz(func(t *testing.T, line string) {
		b.Line = line
		text, _ := typed{Bash: b, setting: settingIn(b)}.withoutAliases()
		if !strings.Contains(line, "rm -f") && strings.ReplaceAll(text, "rm -f", "ll") != line {
			t.Errorf("%q became %q", line, text)
		}
	})
}
