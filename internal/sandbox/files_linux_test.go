package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
	"guard/internal/kept"
)

func TestFilesAreOutOfReach(t *testing.T) {
	a := newAccount(t)
	diary, outside := a.write("diary.txt", "dear diary"), a.write("../elsewhere.txt", "x")
	a.works("grep input input.txt && test $PWD = %s && echo x >~/scratch && echo x >/tmp/scratch && mkdir ~/d && ln ~/scratch ~/d/", a.project)
	if exists(a.home + "/scratch") {
		t.Error("a file made in the sandbox's home is in the real one")
	}
	a.fails("touch /usr/new || touch /etc/new || touch /new")
	for _, path := range []string{diary, outside, a.policy, a.log, a.cookie} {
		a.stops("grep . %s", path)
	}
	for _, path := range []string{diary, a.project + "/input.txt", a.policy, a.log} {
		before := read(path)
		a.run(Start, "sh", "-c", "echo changed >$0; rm -f $0", path)
		if read(path) != before {
			t.Errorf("%s was changed", path)
		}
		if a.control("rm %s", path); exists(path) {
			t.Errorf("%s outlived rm without the sandbox", path)
		}
	}
}

func TestReadAndWriteShowMore(t *testing.T) {
	a := newAccount(t)
	notes, kept := a.write("my notes/a.txt", "notes"), a.write("out/kept/b.txt", "kept")
	a.link("shortcut", "out")
	a.spec.Read, a.spec.Write = []string{"../my notes/", filepath.Dir(kept)}, []string{a.home + "/shortcut", "."}
	a.works("grep notes '%s' && echo made >~/shortcut/new && mv input.txt renamed.txt", notes)
	if read(a.home+"/out/new") != "made\n" || !exists(a.project+"/renamed.txt") {
		t.Error("what was written did not arrive")
	}
	a.stops("rm '%s'", notes)
	a.stops("rm %s", kept)
}

func TestAWideWorkingDirectoryIsLeftOut(t *testing.T) {
	a := newAccount(t)
	diary := a.write("diary.txt", "dear diary")
	for _, dir := range []string{a.home, a.root, "/tmp", "/"} {
		a.spec.Dir, a.spec.Read = dir, nil
		if out := a.works("! cat %s && test $PWD = %s", diary, a.home); !strings.Contains(out, "`--read "+dir+"` shows it") {
			t.Errorf("in %s, guard says %q", dir, out)
		}
	}
	a.spec.Dir, a.spec.Read = a.home, []string{"."}
	if out := a.works("cat diary.txt"); out != "dear diary" {
		t.Errorf("with --read, the output is %q", out)
	}
}

func TestGuardsFilesStayHiddenInAnyFolderThatIsShown(t *testing.T) {
	onEachLandlock(t, func(a *account) {
		secrets := strings.Join([]string{a.policy, a.log, a.cookie, a.write(".Xauthority", "cookie"), a.runtime + "/note"}, " ")
		a.control("for f in %s; do grep . $f || exit; done", secrets)
		for _, folder := range []string{a.home, a.root, "/tmp", "/", "/run", filepath.Dir(a.policy), a.policy, a.runtime} {
			a.spec.Read = []string{folder}
			a.works("! grep -s . %s | grep . && mktemp", secrets)
		}
		a.spec.Read, a.spec.Dir = nil, filepath.Dir(a.log)
		if out := a.works("! cat audit.db"); !strings.Contains(out, "left out") {
			a.Errorf("guard says %q", out)
		}
	})
}

func TestTheCopiesForUndoAreOutOfReach(t *testing.T) {
	a := newAccount(t)
	state := filepath.Dir(a.log)
	copies, document := kept.Open(state), a.write("project/notes.txt", "canary")
	a.must(copies.BeforeEdit(t.Context(), document))
	a.must(os.Remove(document))
	a.spec.Write, a.spec.Read = []string{a.home}, []string{state + "/kept", state + "/kept/copies"}
	a.works("! grep -rsq -e canary -e notes.txt %s", a.home)
	a.works("rm -rf %s/kept; true", state)
	a.control("grep -rq canary %s && grep -rq notes.txt %[1]s", state)
}

func TestAWritableHomeDoesNotReachThePolicyOrTheLog(t *testing.T) {
	a := newAccount(t)
	later := a.home + "/not/yet/guard"
	a.spec.Hide = append(a.spec.Hide, later)
	dotfile := a.write("dotfiles/policy.toml", "policy")
	a.link(".config/guard/linked.toml", dotfile)
	a.write(".local/state/other", "")
	for _, folder := range []string{a.home, a.root} {
		a.spec.Write, a.spec.Read = []string{folder}, []string{a.home + "/.local/state"}
		if out := a.works("echo x >~/.config/other"); !strings.Contains(out, "start-up files") {
			t.Errorf("guard says %q", out)
		}
		for _, path := range []string{a.policy, a.log, dotfile, later + "/policy.toml"} {
			a.fails("mkdir -p $(dirname %s) && echo changed >%[1]s", path)
		}
		a.fails("cd; for d in .config .config/guard .local .local/state dotfiles not; do mv $d $d.old && exit; done")
	}
	if read(a.policy)+read(a.log)+read(dotfile) != "policylogpolicy" || exists(later+"/policy.toml") {
		t.Error("guard's files were changed")
	}
	a.control("echo changed >%s && mv ~/.config ~/.config.old", a.policy)
	a.link(".config", ".config.old")
	if err := a.refusal("true"); !errors.Is(err, action.ErrInvalid) || !strings.Contains(err.Error(), "replace the link") {
		t.Errorf("with a link on the way to the policy: %v", err)
	}
}

func TestRootKeepsNoPrivilege(t *testing.T) {
	a := newAccount(t)
	a.works(`test $(grep -cE '^(Cap...:\s0{16}|NoNewPrivs:\s1)$' /proc/self/status) = 6`)
	a.fails("test -w /proc/sys/kernel/core_pattern")
	if os.Geteuid() == 0 {
		a.stops("head -c0 /etc/shadow")
	}
}

func TestTheCommandsInstallationIsShown(t *testing.T) {
	a := newAccount(t)
	const interpreter = "#!/bin/sh\ncat $(dirname $(realpath $0))/../lib/runtime && exec sh \"$@\"\n"
	a.write(".nvm/v22/bin/node", interpreter)
	a.write(".nvm/v22/lib/runtime", "node ")
	a.write(".nvm/v22/lib/node_modules/dependency/index.js", "dependency")
	a.write(".nvm/v22/lib/node_modules/@scope/agent/cli.js", "#!/usr/bin/env -S node\ncat ~/.nvm/v22/lib/node_modules/dependency/index.js")
	a.link(".nvm/v22/bin/npm-agent", "../lib/node_modules/@scope/agent/cli.js")
	a.link(".nvm/current", "v22")
	a.write("pythons/3.13/bin/python3", interpreter)
	a.write("pythons/3.13/lib/runtime", "python ")
	a.write("venv/pyvenv.cfg", "home = "+a.home+"/pythons/3.13/bin\r\n")
	a.write("venv/lib/site-packages/package.py", "package")
	a.link("venv/bin/python", a.home+"/pythons/3.13/bin/python3")
	a.link(".local/bin/pipx-agent", a.write("venv/bin/agent", "#!"+a.home+"/venv/bin/python\ncat ~/venv/lib/site-packages/package.py"))
	a.write("source/package.json", "{}")
	a.write("source/data", "data")
	a.write("source/src/main.js", "cat ~/source/data")
	a.write("Downloads/lone", "#!/bin/sh\nprintf lone; ls ~/Downloads")
	a.write("bin/own", "#!/bin/sh\nls -A ~")
	a.write(".cargo/bin/crate", "#!/bin/sh\nls -A ~/.cargo")
	a.write(".local/bin/pip-agent", "#!/bin/sh\nls -A ~/.local")
	for _, private := range []string{"Downloads/statement.pdf", ".cargo/credentials.toml", ".local/share/keyrings/login", "package.json"} {
		a.write(private, "private")
	}
	t.Setenv("PATH", strings.ReplaceAll("~/.nvm/current/bin:~/.local/bin:~/bin:~/.cargo/bin:/usr/bin:/bin", "~", a.home))
	for command, want := range map[string]string{
		"npm-agent": "node dependency", "pipx-agent": "python package", "node ../source/src/main.js": "node data",
		"../Downloads/lone": "lonelone\n", "own": "bin\nproject\n", "crate": "bin\n", "pip-agent": "bin\n",
	} {
		if status, out := a.run(Start, strings.Fields(command)...); status != 0 || out != want {
			t.Errorf("%s exits %d with %q, want %q", command, status, out, want)
		}
	}
	a.link("venv/share", "../Downloads")
	if status, _ := a.run(Start, "../venv/bin/python", "-c", "cat ~/Downloads/statement.pdf"); status != 1 {
		t.Errorf("through a link in the installation, cat exits %d", status)
	}
	if status, _ := a.run(Start, "cat", "../Downloads/statement.pdf"); status == 0 {
		t.Error("an ordinary argument was shown")
	}
}

func TestAFileGivenAsInputCannotBeWritten(t *testing.T) {
	a := newAccount(t)
	open := func(path string) {
		file, err := os.Open(path)
		a.must(err)
		t.Cleanup(func() { _ = file.Close() })
		a.spec.Stdin = file
	}
	task := a.write("task.txt", "precious")
	open(task)
	if _, out := a.run(Start, "sh", "-c", "cat; echo lost >/proc/self/fd/0; chmod 0 /proc/self/fd/0"); out != "precious" || read(task) != "precious" {
		t.Errorf("the agent printed %q, and the file holds %q", out, read(task))
	}
	open(a.home)
	if err := a.refusal("cat", "/proc/self/fd/0/task.txt"); !errors.Is(err, action.ErrInvalid) {
		t.Errorf("a folder as input gave %v", err)
	}
}
