package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"guard"
	"guard/action"
)

// twoPrograms is Mousepad, which has the keyboard and lies over a corner of the board, which notes all that reaches it.
type twoPrograms struct {
	*eventBoard
	file, editor, other string
}

// The board's Delete button and text area are clear of Mousepad.
var boardsDelete, boardsText = image.Pt(400, 300), image.Pt(100, 100)

func (s *session) twoPrograms() *twoPrograms {
	s.Helper()
	p := &twoPrograms{eventBoard: s.eventBoard(), other: s.awaitActive("Board")}
	p.file = s.edit("mousepad", s.write("Documents/notes.txt", "")).path
	p.editor = s.awaitActive("notes.txt")
	s.tool("xdotool", "windowsize", "--sync", p.editor, 600, 500, "windowmove", "--sync", p.editor, 650, 150)
	return p
}

func (p *twoPrograms) expectBoardUntouched() {
	p.Helper()
	p.tool("xdotool", "windowactivate", "--sync", p.other)
	p.gotNothing()
}

func (s *session) expectNothingOfTheBoard(said string) {
	s.Helper()
	for _, secret := range []string{"Delete", "delete", "Board", "board.py"} {
		if strings.Contains(said, secret) {
			s.Fatalf("the agent was told of %q:\n%s", secret, said)
		}
	}
}

// keptOut checks that guard act refuses a step at once, for a reason that has these words.
func (s *session) keptOut(only []any, why string, args ...any) {
	s.Helper()
	r := s.propose(slices.Concat(only, args)...).exits(3).refused(action.PolicyForbids)
	if got := r.decisive(); !strings.Contains(got.Message, "confined to") || !strings.Contains(got.Message, why) || got.App != "" {
		s.Fatalf("%v: got %+v, want it to say %q", args, got, why)
	}
}

func TestAConfinedAgentWorksInItsProgramAndReachesNoOther(t *testing.T) {
	s := newSession(t)
	p := s.twoPrograms()
	only := []any{"--only-app", "Mousepad"}
	agent := func(format string, args ...any) *run {
		t.Helper()
		return s.start("", "run", "--agent", "tester", "--only-app", "Mousepad", "--read", s.testdata(""), "--", "sh", "-c", s.script(format, args...))
	}
	s.setPolicy("[[mandate]]\nagent = 'tester'\napp = 'board.py'\nclass = 'delete'\nexpires = 2999-01-01T00:00:00Z\n")
	s.personCopies("clipboard", "the person's")
	s.tool("xdotool", "windowactivate", "--sync", p.other)

	attempts := []string{
		"xdotool mousemove 400 300 click 1", "xdotool mousemove 100 100 click 4",
		"xdotool mousemove 50 760 click 3", "xdotool type hello", "xdotool key Return", "xdotool key alt+Tab",
		"xdotool mousemove 1000 400 mousedown 1 mousemove 100 100 mouseup 1",
		"xdotool set_desktop 2", "xclip -o -selection clipboard", "guard act --execute launch thunar",
		"guard act --execute --only-app board.py,mousepad click 400 300",
	}
	if !s.desk.IsGNOME() { // where a hidden window has no number
		attempts = append(attempts, "xdotool key --window "+p.other+" a", "xdotool windowminimize "+p.other, "xdotool windowraise "+p.other,
			"xdotool windowclose "+p.other, "xdotool windowkill "+p.other, "wmctrl -k on")
	}
	r := agent("%s && echo went; true", strings.Join(attempts, " && echo went; ")).exits(0)
	if refusals := strings.Count(r.stderr.String(), "confined to mousepad"); strings.Contains(r.stdout.String(), "went") || refusals < len(attempts) {
		t.Fatalf("%d refusals of %d attempts:\n%s%s", refusals, len(attempts), &r.stdout, &r.stderr)
	}
	s.expectNothingOfTheBoard(strings.ReplaceAll(r.stdout.String()+r.stderr.String(), "within that to board.py", ""))
	p.gotNothing()
	agent("guard shell -c 'echo sandboxed'").exits(0).gave("sandboxed\n")

	// Its own window is outside too, whatever it claims to be. On GNOME it can show none.
	if !s.desk.IsGNOME() {
		r = agent("xclient pose_as_dialog %s", p.editor).exits(0).complained("confined to mousepad")
		if shown, _ := s.desk.Output("xdotool", "search", "--onlyvisible", "--name", "Impostor"); len(shown) > 0 || r.stdout.String() != "hidden\n" {
			t.Fatalf("the agent's window was shown: %s", &r.stdout)
		}
	}

	agent("xdotool search --onlyvisible --name Mousepad$ windowactivate --sync; xdotool type 'first draft'; xdotool key ctrl+shift+s").exits(0)
	s.awaitActive("Save As")
	s.find("Save As", "push button", "Save")
	agent("xdotool key ctrl+a type final.txt").exits(0)
	s.awaitIdle()
	agent("xdotool mousemove %s click 1", s.find("Save As", "push button", "Save")).exits(0)
	s.awaitContent(filepath.Join(filepath.Dir(p.file), "final.txt"), "first draft")
	s.awaitActive("final.txt")
	agent("xdotool mousemove %s click 1", s.find("final.txt", "menu", "File")).exits(0)
	agent("xdotool mousemove %s click 1", s.find("", "menu item", "Open...")).exits(0)
	s.awaitActive("Open File")
	agent("xdotool mousemove %s click 1", s.find("Open File", "push button", "Cancel")).exits(0)
	s.awaitActive("final.txt")

	// With the keyboard in its own program, the window manager still gets none of it. Only its settings tell of the last.
	own := map[bool]string{false: "shift+alt+Right", true: "alt+F7"}[s.desk.IsGNOME()]
	for _, chord := range []string{"alt+Tab", "super+d", "super", "ctrl+alt+Right", own} {
		s.keptOut(only, "shortcut", "key", chord)
	}
	s.keptOut(only, "clipboard", "key", "ctrl+v")
	for _, chord := range []string{"ctrl+a", "ctrl+c", "End", "ctrl+v", "ctrl+s"} {
		s.quietly(append(only, "key", chord)...)
	}
	s.awaitContent(filepath.Join(filepath.Dir(p.file), "final.txt"), "first draftfirst draft")

	namesake := s.write("bin/mousepad", "#!/bin/sh\n")
	s.must(os.Chmod(namesake, 0o700))
	for _, line := range []string{"thunar", "env mousepad", "sh -c mousepad", namesake} {
		s.keptOut(only, "starts another program", "launch", line)
	}
	s.start("", "act", "--only-app", "mousepad", "launch", "mousepad").exits(0)
	// As with a Flatpak, only the entry's file names the program.
	shared := t.TempDir()
	s.must(os.Mkdir(filepath.Join(shared, "applications"), 0o700))
	entry := "[Desktop Entry]\nType=Application\nName=Picture Editor\nExec=true run org.example.Painter\n"
	s.must(os.WriteFile(filepath.Join(shared, "applications", "org.example.Painter.desktop"), []byte(entry), 0o600))
	for app, status := range map[string]int{"painter": 0, "mousepad": 3} {
		s.startProgram("env", "", "XDG_DATA_DIRS="+shared, guardBinary, "act", "--only-app", app, "launch", "Picture Editor").exits(status)
	}
	p.expectBoardUntouched()

	if log := s.tool(guardBinary, "audit", "list", "--json"); !strings.Contains(log, `"app":"board.py"`) || !strings.Contains(log, `"name":"Delete"`) {
		t.Errorf("the log does not tell the person what was aimed at:\n%s", log)
	}
}

var picturesInJSON = regexp.MustCompile(`[A-Za-z0-9+/]{200,}`)

func TestEveryDoorConfines(t *testing.T) {
	s := newSession(t)
	p := s.twoPrograms()
	only := []any{"--only-app", "mousepad"}
	refusal := func(said string) {
		t.Helper()
		if s.expectNothingOfTheBoard(said); !strings.Contains(said, "policy_forbids") || !strings.Contains(said, "confined to mousepad") {
			t.Fatalf("want a refusal in:\n%s", said)
		}
	}
	x, y := boardsDelete.X, boardsDelete.Y

	refusal(s.start("", "act", "--only-app", "mousepad", "click", boardsDelete).exits(3).stdout.String())
	s.quietly(append(only, "type", "act ")...)
	for format, call := range map[string]string{
		"guard":     fmt.Sprintf(`{"op":"click","x":%d,"y":%d}`, x, y),
		"anthropic": datedCall(fmt.Sprintf(`"action":"left_click","coordinate":[%d,%d]`, x, y)),
		"openai":    openAICall("c", "", fmt.Sprintf(`{"type":"click","button":"left","x":%d,"y":%d}`, x, y)),
		"gemini":    geminiCall("click_at", fmt.Sprintf(`"x":%d,"y":%d`, x*1000/1280, y*1000/800)),
	} {
		said := s.start(call, "act", "--execute", "--only-app", "mousepad", "--format", format).exits(3).stdout.String()
		refusal(picturesInJSON.ReplaceAllString(said, ""))
	}

	library, err := guard.Open(guard.Options{OnlyApps: []string{"mousepad"}, Display: s.desk.Name(), Home: s.desk.Getenv("GUARD_HOME")})
	s.must(err)
	refusal(fmt.Sprint(library.Do(t.Context(), action.Action{Op: action.Click, At: boardsDelete})))
	s.must(library.Close())

	c := s.connectMCP(s.mcpConfig("--only-app", "mousepad", "--shell"))
	refusal(c.begin("click", mcpPoint(boardsDelete)).refused(action.PolicyForbids).text())
	made := filepath.Join(s.desk.Home, "made")
	refusal(c.begin("shell", mcpArgs{"command": "touch " + made}).failsWith("confined").text())
	c.do("type", mcpArgs{"text": "mcp "})
	s.must(c.orders.Close())

	host := s.serve(only...)
	s.startProgram("env", "", host.behind("xdotool", "mousemove", boardsDelete, "click", 1)...).exits(1)
	s.startProgram("env", "", host.behind("xdotool", "type", "serve ")...).exits(0)
	// A client can narrow what the host allows.
	s.startProgram("env", "", host.behind(guardBinary, "act", "--execute", "--only-app", "thunar", "type", "no")...).exits(3)
	host.program.Stop()

	script := s.write("run.mjs", `import { spawnSync } from "node:child_process";
		console.log(String(spawnSync(process.env.AGENT_DESKTOP_BIN, process.argv.slice(2)).stdout));`)
	skill := func() string {
		return s.start("", "skill", "--only-app", "mousepad", script, "press", "s").exits(0).stdout.String()
	}
	s.tool("xdotool", "windowactivate", "--sync", p.other)
	refusal(skill())
	s.tool("xdotool", "windowactivate", "--sync", p.editor)
	skill()

	// The policy confines by name, at once, and lets go only when a person accepts that.
	s.editPolicyFile(fmt.Sprintf("[[agent]]\nname = %q\nonly_apps = ['mousepad']\n", ownAgentName()))
	s.keptOut(nil, "mousepad", "click", boardsDelete)
	s.start("", "run", "--agent", "another", "--", "xdotool", "mousemove", boardsText).exits(0)
	s.editPolicyFile("")
	s.keptOut(nil, "has not been accepted", "click", boardsDelete)
	store, _ := filepath.Glob(filepath.Join(s.desk.Getenv("GUARD_HOME"), "audit.db*"))
	for _, file := range store {
		s.must(os.Remove(file))
	}
	s.keptOut(nil, "mousepad", "click", boardsDelete)

	s.quietly("key", "ctrl+s")
	s.awaitContent(p.file, "act mcp serve s")
	if p.expectBoardUntouched(); exists(made) {
		t.Error("the command ran")
	}
}

func TestGuardDesktopConfinesItsAgent(t *testing.T) {
	s := newSession(t)
	s.start("", "desktop", "--only-app", "mousepad", "--", "xdotool", "mousemove", 30, 40, "click", 3).ended(1).complained("confined to mousepad")
}

func TestASlipDoesNotLeaveAnAgentFree(t *testing.T) {
	s := newSession(t)
	for _, door := range []string{"run", "desktop", "skill"} {
		s.start("", door, "--only-app", "", "true").ended(2).complained("to confine to")
		s.start("", door, "--only-site", "--", "true").ended(2).complained("to confine to")
		s.start("", door, "true", "--only-app=mousepad").ended(2).complained("goes before the agent's command")
	}
	s.editPolicyFile("[[agent]]\nname = 'tidy'\nonly_apps = ['mousepad']\n")
	s.start("", "run", "--agent", "tidy.py", "--", "true").exits(0).complained(`confines "tidy", and not this agent`)
}

func TestTheRealProgramIsConfined(t *testing.T) {
	n := newSession(t).notes()
	script := n.write("run.mjs", `import { spawnSync } from "node:child_process";
		console.log(String(spawnSync(process.env.AGENT_DESKTOP_BIN, ["focus-window", "--app", "Notes"]).stdout));`)
	inside := n.start("", "skill", "--real", n.binary, "--only-app", "notes", script).exits(0).stdout.String()
	outside := n.start("", "skill", "--real", n.binary, "--only-app", "mousepad", script).exits(0).stdout.String()
	if !strings.Contains(inside, `"ok":true`) || !strings.Contains(outside, "confined to mousepad") {
		t.Errorf("inside it got %s, and outside %s", inside, outside)
	}
}

func TestAHelperIsInsideAndASecondProgramOutside(t *testing.T) {
	s := newSession(t)
	only := []any{"--only-app", "xterm"}
	// The dialog names the terminal as its owner.
	file := s.write("kept.txt", "precious")
	s.launch("xterm", "-e", "sh", "-c", `zenity --question --title Second --ok-label Next --attach "$WINDOWID" && rm "$0"; sleep 600`, file)
	next := s.find("Second", "push button", "Next")
	s.keptOut(only, "something else", "click", next)
	s.expectKept(file)
	s.start("", "act", "--only-app", "xterm,zenity", "click", next).exits(0)

	// One program is run by another, first from its own folder, as a plug-in is, and then from somebody else's.
	painter := s.write("bin/painter", "import subprocess, sys\nsubprocess.run([sys.executable] + sys.argv[1:])\n")
	for folder, status := range map[string]int{"painter": 0, "sculptor": 3} {
		log := s.write(folder+".log", "")
		program := s.launch(python, "-W", "ignore", painter, "-u", s.write("lib/"+folder+"/tool.py", s.read(s.testdata("board.py"))), log)
		s.awaitInCorner("Board")
		s.find("Board", "push button", "Open")
		s.start("", "act", "--only-app", "tool.py", "click", 800, 600).exits(0)
		if s.propose("--only-app", "painter", "click", 800, 600).exits(status); status != 0 {
			s.tool("xdotool", "key", "F9")
		}
		s.awaitContent(log, map[int]string{0: "Open\n", 3: "F9\n"}[status])
		program.Stop()
		s.await("the board to go", func() bool { return !s.showing("Board", "push button", "Open") })
	}
}
