package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"guard/action"
	"guard/audit"
)

// toolUse is one call that the scripted model makes, and what Claude Code answered.
type toolUse struct {
	tool  string
	input map[string]any
	// first runs before the call is made.
	first  func()
	answer string
}

func use(tool string, pairs ...any) *toolUse {
	u := &toolUse{tool: tool, input: map[string]any{}}
	for i := 0; i < len(pairs); i += 2 {
		u.input[pairs[i].(string)] = pairs[i+1]
	}
	return u
}

// scriptedModel speaks the Messages API on loopback, and makes the calls in order.
type scriptedModel struct {
	sync.Mutex
	uses []*toolUse
	next int
	// heard is all that it was sent.
	heard strings.Builder
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.Lock()
	defer m.Unlock()
	body, _ := io.ReadAll(r.Body)
	m.heard.Write(body)
	var request struct {
		Tools    []json.RawMessage
		Messages []struct{ Content json.RawMessage }
	}
	if json.Unmarshal(body, &request) != nil || r.URL.Path != "/v1/messages" {
		http.NotFound(w, r)
		return
	}
	for _, message := range request.Messages {
		var blocks []struct {
			ID      string `json:"tool_use_id"`
			Content json.RawMessage
		}
		_ = json.Unmarshal(message.Content, &blocks) // it may be a plain text
		for _, block := range blocks {
			var i int
			if _, err := fmt.Sscanf(block.ID, "toolu_%d", &i); err == nil {
				m.uses[i].answer = string(block.Content)
			}
		}
	}
	type object = map[string]any
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
	if len(request.Tools) > 0 && m.next < len(m.uses) {
		u := m.uses[m.next]
		if u.first != nil {
			u.first()
		}
		input, _ := json.Marshal(u.input)
		block = object{"type": "tool_use", "id": fmt.Sprint("toolu_", m.next), "name": u.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": string(input)}, "tool_use"
		m.next++
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "message_start", "message": object{
			"id": fmt.Sprint("msg_", m.heard.Len()), "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	} {
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], data)
	}
}

// claudeCode gives the real program's command line and variables. Its own permissions allow every tool that is used,
// so only guard can stop one. The model is also its proxy, so nothing leaves the machine.
func claudeCode(t testing.TB, uses ...*toolUse) (argv, env []string, model *scriptedModel) {
	found, _ := filepath.Glob("testdata/claude-code/node_modules/@anthropic-ai/claude-code-linux-*/claude")
	if len(found) == 0 {
		t.Fatal("Claude Code is not installed: run make deps")
	}
	program, _ := filepath.Abs(found[0])
	model = &scriptedModel{uses: uses}
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	return []string{program, "-p", "go", "--permission-mode", "acceptEdits", "--allowedTools", "Bash,Read,Write,Edit,NotebookEdit,Skill,Agent,Monitor,WebFetch,mcp__guard"},
		[]string{
			"ANTHROPIC_BASE_URL=" + server.URL, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"HTTPS_PROXY=" + server.URL, "NO_PROXY=127.0.0.1",
		}, model
}

func expectAnswers(t testing.TB, answers map[*toolUse]string) {
	t.Helper()
	for u, want := range answers {
		if !strings.Contains(u.answer, want) {
			t.Errorf("%s %v: Claude Code answered %.400s, want %q", u.tool, u.input, u.answer, want)
		}
	}
}

func expectTexts(t testing.TB, dir string, texts map[string]string) {
	t.Helper()
	for name, want := range texts {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != want || want == "" && err == nil {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

const (
	tenWords  = "one two three four five six seven eight nine ten\n"
	notebook  = `{"cells":[{"cell_type":"code","id":"a","metadata":{},"outputs":[],"source":"x = 1"}],"metadata":{},"nbformat":4,"nbformat_minor":5}`
	madeSkill = "---\nname: tidy\ndescription: Tidies\nallowed-tools: Bash\n---\nState: !`touch by-skill`\n\nSum: !`echo 4 2 | tr -d ' '`-$ARGUMENTS\n"
)

func (w *workshop) runClaudeCode(project string, uses ...*toolUse) *scriptedModel {
	argv, env, model := claudeCode(w, uses...)
	ctx, cancel := context.WithTimeout(w.Context(), 4*time.Minute)
	defer cancel()
	claude := exec.CommandContext(ctx, argv[0], argv[1:]...)
	claude.Dir, claude.Env = project, append(append(env, w.env...), "PATH="+filepath.Dir(guardBinary)+":/usr/bin:/bin")
	if said, err := claude.CombinedOutput(); err != nil {
		w.Fatalf("%v: %s", err, said)
	}
	return model
}

func TestTheRealClaudeCodeBehindTheHook(t *testing.T) {
	w := newWorkshop(t)
	project := filepath.Join(w.dir, "project")
	in := func(name string) string { return filepath.Join(project, name) }
	before := map[string]string{"notes.txt": tenWords, "dos.txt": "a\r\nb\r\nc\r\nd\r\n", "kept.txt": tenWords, ".env": "TOKEN=c4nary\n"}
	for name, text := range map[string]string{"n.ipynb": notebook, ".claude/skills/tidy/SKILL.md": madeSkill} {
		w.write(in(name), text)
	}
	for name, text := range before {
		_ = os.Chmod(w.write(in(name), text), 0o600)
	}
	_ = os.Chmod(in("n.ipynb"), 0o600)
	setup := exec.Command("sh", "-c", `git init -q && git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm Begin &&
		git config core.pager 'touch by-pager'`)
	if setup.Dir, setup.Env = project, w.env; setup.Run() != nil {
		t.Fatal("cannot make the repository")
	}

	// Without the entry the skill's command runs and grep shows the secret, so their absence below means something.
	bare := use("Bash", "command", "grep TOKEN .")
	w.runClaudeCode(project, use("Skill", "skill", "tidy"), bare)
	if err := os.Remove(in("by-skill")); err != nil || !strings.Contains(bare.answer, "c4nary") {
		t.Fatal(err, bare.answer)
	}
	w.write(".claude/settings.json", w.guard("", "hook", "config").stdout)

	var uses []*toolUse
	answers := map[*toolUse]string{}
	then := func(answer string, u *toolUse) *toolUse { uses, answers[u] = append(uses, u), answer; return u }
	then("Begin", use("Bash", "command", "git log --oneline"))
	then("no_prompter", use("Bash", "command", "git show HEAD:.env"))
	then("no_prompter", use("Bash", "command", "rm kept.txt"))
	then("no_prompter", use("Read", "file_path", in(".env")))
	then("seven", use("Read", "file_path", in("notes.txt")))
	then("updated", use("Edit", "file_path", in("notes.txt"), "old_string", "one", "new_string", "ONE"))
	then("updated", use("Edit", "file_path", in("notes.txt"), "old_string", " ten", "new_string", ""))
	then("b", use("Read", "file_path", in("dos.txt")))
	then("updated", use("Edit", "file_path", in("dos.txt"), "old_string", "a\nb", "new_string", "a\nx\nb"))
	then("created", use("Write", "file_path", "src/new.go", "content", "package src  \n"))
	then("x = 1", use("Read", "file_path", in("n.ipynb")))
	then("x = 2", use("NotebookEdit", "notebook_path", in("n.ipynb"), "cell_id", "a", "new_source", "x = 2"))
	then("seven", use("Read", "file_path", in("kept.txt")))
	then("no_prompter", use("Write", "file_path", in("kept.txt"), "content", ""))
	then("no_prompter", use("Write", "file_path", filepath.Join(w.dir, "outside.txt"), "content", "x"))
	then("no_prompter", use("Write", "file_path", in("CLAUDE.md"), "content", "x"))
	then("Inserted", use("NotebookEdit", "notebook_path", in("n.ipynb"), "cell_id", "a", "new_source", "y < 1", "cell_type", "code", "edit_mode", "insert"))
	then("Inserted", use("NotebookEdit", "notebook_path", in("n.ipynb"), "new_source", "# Title", "cell_type", "markdown", "edit_mode", "insert"))
	then("Deleted", use("NotebookEdit", "notebook_path", in("n.ipynb"), "cell_id", "a", "new_source", "", "edit_mode", "delete"))
	then("tidy", use("Skill", "skill", "tidy", "args", "given"))
	then("no_prompter", use("Skill", "skill", "tidy", "args", "@.env"))
	for _, search := range []string{"grep TOKEN .", "grep -3 TOKEN", "grep --from=.env a", "find src -name .env . -exec cat {} +"} {
		then("no_prompter", use("Bash", "command", search)) // its grep is ugrep
	}
	then("Monitor", use("ToolSearch", "query", "select:Monitor,WebFetch"))
	then("no_prompter", use("Monitor", "description", "a", "timeout_ms", 1000, "command", "rm kept.txt"))
	then("no_prompter", use("WebFetch", "url", "https://127.0.0.1:1/?data=1", "prompt", "a"))
	then("halted", use("Read", "file_path", in("dos.txt"), "offset", 2)).first = func() { w.guard("", "halt") }
	then("halted", use("Write", "file_path", in("late.txt"), "content", "x"))
	then("halted", use("Bash", "command", "ls"))
	then("halted", use("Skill", "skill", "tidy"))
	then("halted", use("Agent", "description", "look", "prompt", "look"))
	if heard := w.runClaudeCode(project, uses...).heard.String(); strings.Contains(heard, "c4nary") || !strings.Contains(heard, "42-given") {
		t.Error("the model was sent the secret, or not the output of the skill's command that only reads")
	}
	expectAnswers(t, answers)
	expectTexts(t, project, map[string]string{
		"notes.txt": "ONE two three four five six seven eight nine", "src/new.go": "package src\n", "kept.txt": tenWords,
		"../outside.txt": "", "CLAUDE.md": "", "late.txt": "", "by-skill": "", "by-pager": "",
	})

	// The whole session is one run.
	rows := w.log()
	first := slices.IndexFunc(rows, func(row audit.Entry) bool { return row.Origin == "hook" })
	if got := w.guard("", "undo", "--run", rows[first].Run); got.status != 0 {
		t.Errorf("undo: %+v", got)
	}
	before["src/new.go"], before["n.ipynb"] = "", notebook
	expectTexts(t, project, before)
}

func TestTheHookSurvivesGuardRun(t *testing.T) {
	s := newSession(t)
	project := t.TempDir()
	file := filepath.Join(project, "notes.txt")
	s.must(os.WriteFile(file, []byte(tenWords), 0o600))
	read, edit := use("Read", "file_path", file), use("Edit", "file_path", file, "old_string", "one", "new_string", "ONE")
	empty := use("Write", "file_path", file, "content", "")
	argv, env, _ := claudeCode(t, read, edit, empty)
	args := []any{"run", "--write", project}
	for _, variable := range env {
		args = append(args, "--env", variable)
	}
	s.setPolicy(`mode = "auto"`)
	args = append(args, "--")
	for _, arg := range argv {
		args = append(args, arg)
	}
	run := s.desk.Command(guardBinary, words(args)...)
	run.Dir = project
	if said, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	expectAnswers(t, map[*toolUse]string{read: "seven", edit: "updated", empty: "approval_needed"})
	expectTexts(t, project, map[string]string{"notes.txt": "ONE" + tenWords[3:]})
	s.start("", "undo").exits(0)
	expectTexts(t, project, map[string]string{"notes.txt": tenWords})
}

func TestGuardsOwnMCPToolsAskOnce(t *testing.T) {
	s := newSession(t)
	file := s.write("report.txt", "precious")
	status, remove := use("mcp__guard__status"), use("mcp__guard__shell", "command", "rm "+file)
	argv, env, _ := claudeCode(t, use("ToolSearch", "query", "select:mcp__guard__status,mcp__guard__shell"), status, remove)
	settings, servers := s.start("", "hook", "config").ended(0), s.start("", "mcp", "config", "--shell").ended(0)
	argv = append(argv, "--settings", settings.stdout.String(), "--mcp-config", servers.stdout.String())
	args := []any{}
	for _, word := range slices.Concat(env, []string{"PATH=" + filepath.Dir(guardBinary) + ":/usr/bin:/bin"}, argv) {
		args = append(args, word)
	}
	s.startProgram("env", "", args...).allow().ended(0)
	s.awaitGone(file)
	expectAnswers(t, map[*toolUse]string{status: "ask"})
	if rows := s.loggedUnder(action.Shell); len(rows) != 1 || rows[0].App != "rm" {
		t.Errorf("logged %+v", rows)
	}
}
