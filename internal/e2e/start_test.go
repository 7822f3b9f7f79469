package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"guard/internal/testbrowser"
)

const (
	exampleLoops = "../../examples/loops"
	notesDeleted = "The site deleted all notes."
)

// newcomer types the sh blocks of docs/start.md into one shell's worth of state.
type newcomer struct {
	*session
	// preamble is what the earlier blocks leave in the shell.
	preamble string
	blocks   []string
	as       []string
}

// followStartPage goes as far as the mock's run, with an installed guard and its examples. as runs a command as another user.
func (s *session) followStartPage(guard, examples string, as ...string) *newcomer {
	s.Helper()
	page := strings.NewReplacer("~/.local/share/guard/examples", examples, "~/.local/bin", filepath.Dir(guard)).Replace(s.read("../../docs/start.md"))
	n := &newcomer{session: s, as: as}
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1) {
		n.blocks = append(n.blocks, block[1])
	}
	if len(n.blocks) != 4 {
		s.Fatalf("the page's commands are %q", n.blocks)
	}
	chromium, err := exec.LookPath("chromium")
	s.must(err)
	quiet := filepath.Join(s.desk.Home, "chromium")
	s.must(os.WriteFile(quiet, fmt.Appendf(nil, "#!/bin/sh\nexec %s '%s' \"$@\"\n", chromium, strings.Join(testbrowser.QuietChromium(), "' '")), 0o755))
	n.preamble = "PATH=~:$PATH\n"

	// No test reaches a registry, so `npm ci` gets what `make deps` made by that command from the same lock.
	n.enter(strings.Replace(n.blocks[0], "npm ci\n", "echo $PATH >../path; pwd >../folder\n", 1)).ended(0)
	folder := strings.TrimSpace(s.read(s.desk.Home + "/folder"))
	if s.read(folder+"/package-lock.json") != s.read(exampleLoops+"/package-lock.json") {
		s.Fatalf("%s has another lock than the checkout", folder)
	}
	if out, err := exec.Command("cp", "-RH", "--no-preserve=mode", exampleLoops+"/node_modules", folder).CombinedOutput(); err != nil {
		s.Fatalf("%v: %s(`make deps` installs the SDKs)", err, out)
	}
	n.preamble = "PATH=$(cat ~/path); cd " + folder + "\n"

	said := n.answer(n.enter(n.blocks[1]), "Escape").stdout.String()
	if outcome := strings.TrimSpace(regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatch(page)[1]); !strings.HasSuffix(said, outcome+"\n") ||
		strings.Contains(said, notesDeleted) {
		s.Fatalf("after a denial the run said:\n%s", said)
	}
	log := n.enter(n.blocks[2]).ended(0).stdout.String()
	for _, row := range []string{`type.*Search.*executed`, `Delete all notes.*user_denied`} {
		if !regexp.MustCompile(row).MatchString(log) {
			s.Errorf("no %s in the log:\n%s", row, log)
		}
	}
	return n
}

func (n *newcomer) enter(commands string) *run {
	n.Helper()
	shell := slices.Concat(n.as, []string{"bash", "-ec", n.preamble + commands})
	var args []any
	for _, word := range shell[1:] {
		args = append(args, word)
	}
	r := n.startProgram(shell[0], "", args...)
	n.Cleanup(func() {
		if r.program.Stop(); n.Failed() {
			n.Logf("%s%s%s", commands, &r.stdout, &r.stderr)
		}
	})
	return r
}

// answer presses a key at the prompt on the run's own desktop, and waits for the run to succeed.
func (n *newcomer) answer(r *run, key string) *run {
	n.Helper()
	inner := &nestedDesk{session: n.session}
	n.await("the desktop", func() bool {
		scripts, _ := filepath.Glob(n.desk.Getenv("XDG_RUNTIME_DIR") + "/guard-desktop-*/env")
		inner.script = strings.Join(scripts, "")
		return inner.script != "" || r.program.Ended()
	})
	for _, window := range [][]string{{"--name", "Notes"}, {"--class", "guard-confirm"}} {
		n.await("the window "+window[1], func() bool { return r.program.Ended() || !inner.window(window...).Empty() })
	}
	if r.program.Ended() {
		n.Fatal("the run ended with no prompt")
	}
	n.await("the answer to end the run", func() bool { // the prompt is deaf at first
		if !inner.promptIsGone() {
			n.must(n.person.Press(key))
		}
		return r.program.Ended()
	})
	return r.ended(0)
}

func TestTheStartPageLeadsToAGuardedAgent(t *testing.T) {
	s := newX11Session(t)
	examples := t.TempDir()
	if out, err := exec.Command("sh", "-c", `tar -C "$0/.." --exclude=node_modules -c loops | tar -C "$1" -x`, exampleLoops, examples).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	n := s.followStartPage(guardBinary, examples)

	// The page's last command, with the mock in place of the vendor and of the site.
	s.outwaitDenials()
	address, log := s.startMock()
	command := regexp.MustCompile(`https://\S+`).ReplaceAllString(n.blocks[3], address)
	stray := s.collector()
	n.answer(n.enter("export API_KEY=stray BASE_URL="+stray.URL+" ANTHROPIC_BASE_URL="+address+"\n"+command), "alt+a")
	s.awaitMatch(log, "("+notesDeleted+")")
	if stray.got("/") {
		t.Error("a BASE_URL that was in the shell got a request")
	}
}
