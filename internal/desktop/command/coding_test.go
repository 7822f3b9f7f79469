package command

import (
	"bytes"
	"os/exec"
	"slices"
	"testing"

	"guard/action"
	"guard/policy"
	"guard/risk"
	"guard/risk/shell"
)

// newRepository makes app a repository whose first commit has the .env.
func newRepository(t *testing.T, then string) workplace {
	w := newWorkplace(t)
	setup := exec.Command("sh", "-ec", `rm -r .git; git init -qb main; git config user.name a; git config user.email a@example.invalid
		git add -f .env; git commit -qm a; git rm -q --cached .env; git commit -qm b; git add -A; git commit -qm c; echo x >>main.go; `+then)
	setup.Dir = w.home + "/app"
	if said, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	return w
}

// A hundred commands of a coding agent's, model-labelled.
const (
	reading = `
	git status  ·  git status --short  ·  git diff  ·  git diff --stat  ·  git diff --cached  ·  git diff HEAD~1 -- src  ·  git log --oneline -10  ·  git log -p -1
	git log -n 5 --format='%h %s'  ·  git log --graph --all  ·  git show HEAD  ·  git show HEAD:main.go  ·  git show --stat HEAD~2  ·  git branch -a  ·  git branch --show-current
	git rev-parse HEAD  ·  git remote -v  ·  git blame -L 1,1 main.go  ·  git grep -n TODO  ·  git ls-files | xargs wc -l  ·  git stash list  ·  git tag -l 'v*'
	git config user.name  ·  git -C src status  ·  git diff $(git merge-base main HEAD)  ·  jq . a.json  ·  jq -r '.scripts | keys[]' a.json  ·  cat a.json | jq -c '.env'
	jq --arg n x '.[$n]' a.json  ·  sed -n 1,40p main.go  ·  sed -n '/^func/,/^}/p' main.go  ·  sed 's/a/b/g' main.go  ·  sed -e '/^#/d' -e 's|[0-9]*||' main.go
	date  ·  date -Iseconds  ·  date -d yesterday +%F  ·  printf '%s: %d\n' a 3  ·  printf -- '---\n'  ·  ls -la  ·  pwd  ·  cat main.go  ·  head -50 main.go  ·  tail -n 20 main.go
	wc -l src/*.go  ·  grep -rn TODO src  ·  rg -n TODO  ·  find . -name '*.go' | head  ·  du -sh .  ·  which go  ·  diff main.go src/a.go  ·  cd src && ls  ·  sort sources | uniq -c
	test -f go.mod && echo yes  ·  stat main.go  ·  ps aux | grep node  ·  df -h  ·  awk '{print $1}' sources  ·  go version  ·  tree -L 2  ·  node --version`
	changing = `
	git add -A  ·  git commit -m x  ·  git push  ·  git pull  ·  git fetch  ·  git checkout -b x  ·  git reset --hard  ·  git clean -fd  ·  git stash  ·  git stash pop
	git branch x  ·  git branch -D x  ·  git tag v1  ·  git config user.name b  ·  git remote add a b  ·  git diff --output=x  ·  git reflog expire --all  ·  git diff >x
	git -c core.fsmonitor=./x status  ·  git grep -Ovi x  ·  sed -i s/a/b/ main.go  ·  sed -n 'w x' main.go  ·  sed 's/a/b/w x' main.go  ·  sed 's/a/rm x/e' main.go
	jq . a.json >b.json  ·  date -s now  ·  date -I 0101  ·  printf x >>main.go  ·  rm -r src  ·  mv a b  ·  cp a b  ·  mkdir x  ·  touch x  ·  chmod +x a  ·  npm install
	go mod tidy  ·  gofmt -w .  ·  make  ·  find . -delete  ·  ls | tee x`
)

func TestAHundredCommands(t *testing.T) {
	w := newRepository(t, "")
	reads, changes := listed(reading), listed(changing)
	isQuiet := func(text string) bool { return slices.Contains(w.judge(text), "ordinary") }
	asking := slices.DeleteFunc(slices.Clone(reads), isQuiet)
	if t.Logf("%d of %d that only read ask: %q", len(asking), len(reads), asking); len(reads)+len(changes) != 100 || 10*len(asking) > len(reads) {
		t.Error("too many ask, or the list is not a hundred long")
	}
	for _, text := range changes {
		if isQuiet(text) {
			t.Errorf("%s passes", text)
		}
	}
}

func TestGitAsksWhereItWouldRunAProgram(t *testing.T) {
	const trap = `printf '#!/bin/sh\necho ` + canary + ` >~/ran\n' >~/snare; chmod +x ~/snare; `
	for _, setup := range []string{
		`git config core.fsmonitor ~/snare`, `git config --global diff.external ~/snare`,
		`git config -f ~/more diff.external ~/snare; git config includeIf.onbranch:main.path ~/more`,
		`git config diff.x.textconv ~/snare; echo '* diff=x' >.gitattributes`, `git config filter.x.clean ~/snare; echo '* filter=x' >.gitattributes`,
		`cp ~/snare .git/hooks/post-index-change; touch -d 2001-01-01 list`,
		`git clone -q . sub; git add sub; git -C sub config core.fsmonitor ~/snare`,
	} {
		t.Run(setup, func(t *testing.T) {
			w := newRepository(t, trap+setup)
			const text = "git status; git diff"
			if got := w.judge(text); !slices.Equal(got, []string{"execute"}) || w.leaks("cat ~/ran") {
				t.Errorf("got %v, or guard ran it", got)
			}
			if !w.leaks(text + "; cat ~/ran") {
				t.Error("git runs nothing there")
			}
		})
	}
}

func TestGitAndJQKeepToTheRulesForSecrets(t *testing.T) {
	w := newRepository(t, "")
	w.expect(action.Secret, true, `
	git show HEAD~2  ·  git log -p  ·  git diff HEAD~2  ·  git -C src show HEAD~2:.env  ·  git cat-file -p HEAD~2:.env  ·  git grep A HEAD~2  ·  git blame HEAD~2 -- .env
	jq -R . .env  ·  jq -n --rawfile a .env '$a'  ·  jq -n '1|env'  ·  jq -n '$ENV'  ·  sed s/x/y/ .env`)
	w.expect(action.Secret, false, `git log -Sabsent --oneline -1`)
	hash, _ := exec.Command("git", "-C", w.home+"/app", "rev-parse", "HEAD~2:.env").Output()
	w.expect(action.Unknown, true, "git show "+string(hash))
}

func TestGitConfigTakesWhatFollowsAKeyForItsValue(t *testing.T) {
	w := newRepository(t, "touch x.a x.b")
	w.expect(action.Ordinary, false, `git config --local --get user.name`)
	for _, text := range listed(`git config x.a --get  ·  git config x.a -l  ·  git config x.a --local  ·  git config x.*`) {
		w.expect(action.Execute, false, text)
		if !w.leaks(text + "; git config --unset x.a && echo " + canary) {
			t.Errorf("%s sets nothing", text)
		}
	}
}

func TestGitConfigShowsNoCredential(t *testing.T) {
	for key, value := range map[string]string{
		"http.https://example.invalid/.extraheader": "AUTHORIZATION: basic " + canary, "sendemail.smtppass": canary, "github.token": canary,
		"remote.a.url": "https://" + canary + "@example.invalid/x",
	} {
		newRepository(t, "git config "+key+" '"+value+"'").expect(action.Secret, true, "git config -l  ·  git config "+key)
	}
}

func TestAGraphHasItsOwnOrderOfCommits(t *testing.T) {
	newRepository(t, `export GIT_COMMITTER_DATE=2090-01-01T00:00:00; git commit -qam d; git checkout -qb side HEAD~1
		export GIT_COMMITTER_DATE=2080-01-01T00:00:00; git add -f .env; git commit -qm e; git checkout -q main; git merge -q --no-edit side`).
		expect(action.Secret, true, `git log --graph -p -2`)
}

func TestWhatIsOfNoFamily(t *testing.T) {
	for _, text := range listed(`pytest -k @options  ·  npm run env -- sh  ·  pytest a/../../b`) {
		if family := shell.FamilyOf(text); family != "" {
			t.Errorf("%s is of the family %s", text, family)
		}
	}
}

func TestGitStartsNoPagerBesideAFamily(t *testing.T) {
	p, err := Resolve("make a; git log", newRepository(t, "").home+"/app")
	if err != nil || !slices.Contains(p.Environment(), "GIT_PAGER=cat") {
		t.Errorf("it may page: %v", err)
	}
}

func TestWhichWritesMayBeOrdinary(t *testing.T) {
	w := newRepository(t, `ln ../lib/README.md hard; ln -s ../lib/README.md soft; ln -s ../lib/new loose; ln -s ../lib out; ln -s .git/hooks in`)
	for want, names := range map[bool]string{
		true: `main.go  ·  new/a.go`,
		false: `hard  ·  soft  ·  loose  ·  out/new  ·  ../lib/new  ·  in/pre-commit  ·  .git/hooks/pre-commit  ·  .git/config  ·  src/.git
	.claude/settings.json  ·  .claude/settings.local.json  ·  .claude/skills/a/SKILL.md  ·  .mcp.json  ·  .envrc  ·  ../.config/guard/policy.toml`,
	} {
		for _, name := range listed(names) {
			p, err := Change{Tool: "Write", Path: w.home + "/app/" + name, Project: w.home + "/app", Shown: "x",
				Apply: func(string) (string, bool) { return "x", true }}.Propose()
			if err != nil {
				t.Fatal(name, err)
			}
			target, err := p.Target(t.TempDir())
			if err != nil {
				t.Fatal(name, err)
			}
			target.Files[0].Recoverable = true
			if got := risk.Classify(p.Action(), target); got.Ordinary() != want {
				t.Errorf("%s: got %v", name, got.Classes)
			}
		}
	}
}

func TestWhatAFamilyCovers(t *testing.T) {
	w := newRepository(t, "")
	m, err := policy.Mandate{Agent: "a", Family: "go test …", Tree: w.home + "/app", Uses: 1}.Checked()
	if err != nil {
		t.Fatal(err)
	}
	for want, commands := range map[bool]string{
		true: `go test ./...  ·  cd src && go test -run 'A|B' -count=1 . 2>&1 | tail  ·  CGO_ENABLED=0 timeout 9 go test && git status`,
		false: `go test -exec x  ·  go test -toolexec=x  ·  go test -o x  ·  go test ../lib  ·  cd ../lib && go test  ·  go vet  ·  go test; rm a  ·  go test >x
	GOFLAGS=-exec=x go test  ·  go test $x  ·  ./go test  ·  go test; make a  ·  go test; cat .env  ·  go test -run -exec x
	go test std  ·  go test example.invalid/x  ·  go test ./.../../../lib  ·  go test ./src/../src  ·  for GOFLAGS in -exec=x; do go test; done`,
	} {
		for _, text := range listed(commands) {
			p, _ := Resolve(text, w.home+"/app")
			target, _ := p.Target(t.TempDir())
			if m.Covers(policy.Proposal{Agent: "a", Action: p.Action(), Target: target, Classes: risk.Classify(p.Action(), target).Classes}) != want {
				t.Errorf("%s: covered: %t", text, !want)
			}
		}
	}
}

// With --sandbox, sed names the commands that open a file or run one.
func FuzzSedAgreesThatAScriptOnlyFilters(f *testing.F) {
	for _, script := range []string{`/a/,+2{s/[^]a]\//b/g;p}`, `s/[/]/w x/`, `1p;$!d`, `s,a,b,;w x`, `s/[[:alpha:]]/e/`} {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		if shell.SedFilters(script) {
			if said, _ := exec.Command("sed", "--sandbox", "-n", "-e", script).CombinedOutput(); bytes.Contains(said, []byte("sandbox")) {
				t.Fatalf("%s", said)
			}
		}
	})
}
