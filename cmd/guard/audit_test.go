package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"guard/action"
	"guard/audit"
	"guard/internal/testlog"
	"guard/policy"
)

func auditMust(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// auditHome is a GUARD_HOME, and the real program to run on it.
type auditHome struct {
	*testing.T
	dir, database string
}

func newAuditHome(t *testing.T, entries ...audit.Entry) auditHome {
	t.Parallel()
	dir := t.TempDir()
	h := auditHome{t, dir, filepath.Join(dir, "audit.db")}
	if len(entries) > 0 {
		auditMust(t, testlog.Write(h.database, slices.Values(entries)))
	}
	return h
}

func (h auditHome) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(h.Context(), "guard", append([]string{"audit"}, args...)...)
	command.Env, command.Dir = append(os.Environ(), "GUARD_HOME="+h.dir, "TZ=UTC"), h.dir
	return command
}

// exits returns standard output, followed by standard error.
func (h auditHome) exits(status int, args ...string) string {
	h.Helper()
	var out, complaints bytes.Buffer
	command := h.command(args...)
	command.Stdout, command.Stderr = &out, &complaints
	if err := command.Run(); command.ProcessState.ExitCode() != status {
		h.Fatalf("%v: %v, want status %d\n%.2000s%s", args, err, status, &out, &complaints)
	}
	return out.String() + complaints.String()
}

func (h auditHome) says(status int, args string, wanted ...string) {
	h.Helper()
	got := strings.Join(strings.Fields(h.exits(status, strings.Fields(args)...)), " ")
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			h.Errorf("%s: no %q in\n%.3000s", args, want, got)
		}
	}
}

func auditLines[Line any](t *testing.T, text string) (lines []Line) {
	t.Helper()
	for line := range strings.Lines(text) {
		lines = append(lines, *new(Line))
		auditMust(t, json.Unmarshal([]byte(line), &lines[len(lines)-1]))
	}
	return lines
}

func (h auditHome) record(count int) {
	h.Helper()
	log, err := audit.Open(h.database)
	auditMust(h, err)
	for range count {
		_, err := log.Record(h.Context(), audit.Intent{Agent: "later"}, audit.Result{Status: action.DryRun})
		auditMust(h, err)
	}
	auditMust(h, log.Close())
}

func auditNight() []audit.Entry {
	at := func(day, hour int) time.Time { return time.Date(2026, 3, day, hour, 0, 0, 0, time.UTC) }
	sent := audit.Result{Status: action.Executed, Delivery: action.DeliveredUnverified}
	deletion := audit.Intent{
		Agent: "tidy", Origin: "agent", Run: "R1", Sandbox: "on", Operation: action.Click, Detail: "at 7,8", App: "thunar", Window: "Downloads",
		Target: action.Label{Role: "push button", Name: "Delete"}, Object: "report.txt", Classes: []action.Class{action.Delete}, Why: "the control says “Delete”",
		Confidence: new(0.99), ClaimedHarmless: true, User: "owner", Device: "USB keyboard", PolicyRevision: "rev1", ScreenHash: "abcd", WindowDigest: "ef01",
	}
	allowed, mandated := deletion, deletion
	allowed.Authority = "person"
	mandated.Authority, mandated.Mandate, mandated.User, mandated.Device, mandated.ClaimedHarmless, mandated.Run = "mandate", "m7", "", "", false, "R2"
	terms := policy.Mandate{ID: "m7", Agent: "tidy", App: "thunar", Classes: deletion.Classes, Uses: 3}.Terms()
	grant := audit.Intent{Origin: "user", Operation: audit.OpGrant, Mandate: "m7", Agent: "tidy", App: "thunar", Detail: "m7 for 1 hour", Object: "lets " + terms}
	grant.Authority, grant.User, grant.Device = "person", "owner", "mouse"
	ordinary := []action.Class{action.Ordinary}
	return []audit.Entry{
		{Time: at(1, 9), Intent: allowed, Result: sent},
		{Time: at(1, 23), Intent: deletion, Result: audit.Result{Status: action.Refused, Reason: action.UserDenied, Delivery: action.NotDelivered}},
		{Time: at(2, 0), Intent: grant, Result: audit.Result{Status: action.Executed, Delivery: action.NotDelivered}},
		{Time: at(2, 1), Intent: mandated},
		{Time: at(2, 2), Intent: audit.Intent{Agent: "Mailer", Run: "R3", Sandbox: "off", Operation: action.Type, App: "chromium", Classes: ordinary, Authority: "ordinary"},
			Result: audit.Result{Status: action.Executed, Delivery: action.DeliveredUnverified, Characters: 41}},
		{Time: time.Now().Add(-time.Hour), Intent: audit.Intent{Agent: "Mailer", Run: "R3", Operation: action.Shell, Detail: "d1g3st", Object: "rm -r old", Classes: []action.Class{action.Execute, action.Delete}},
			Result: audit.Result{Status: action.Refused, Reason: action.ApprovalNeeded, Delivery: action.NotDelivered}},
	}
}

func TestAuditFiltersAreTheSameInEveryCommand(t *testing.T) {
	h := newAuditHome(t, auditNight()...)
	for flags, want := range map[string][]int64{
		"": {1, 2, 3, 4, 5, 6}, "--since 2h": {6}, "--since 30m": nil, "--since yesterday": {6}, "--until 2026-03-01": {1, 2},
		"--since 2026-03-02 --until 2026-03-02T03:00:00+01:00": {3, 4}, "--agent mailer": {5, 6}, "--agent mailer --agent TIDY": {1, 2, 3, 4, 5, 6},
		"--agent %": nil, "--agent '": nil, "--run R1": {1, 2}, "--app Chromium": {5}, "--class delete": {1, 2, 4, 6}, "--class Execute,ordinary": {5, 6},
		"--class destructive": {1, 2, 4, 6}, "--status failed": {4}, "--status refused --app thunar": {2}, "--reason User-Denied": {2},
		"--delivery delivery_uncertain": {4},
	} {
		var got []int64
		listed := h.exits(0, strings.Fields("list --json "+flags)...)
		for _, e := range auditLines[audit.Entry](t, listed) {
			got = append(got, e.ID)
		}
		if exported := h.exits(0, strings.Fields("export "+flags)...); !slices.Equal(got, want) || exported != listed {
			t.Errorf("%s: listed %v, want %v, and exported\n%s", flags, got, want, exported)
		}
	}
	h.says(0, "list --class delete --limit 2", "ID TIME AGENT ACTION TARGET CLASS RESULT DELIVERY 4 2026-03-02 01:00:00 tidy click at 7,8 push button “Delete” in thunar delete failed delivery_uncertain 6 ")
	h.says(0, "list", "executed (allowed)", "refused (user_denied)", "type 41 characters", "shell d1g3st rm -r old execute")
	h.says(0, "stats --agent mailer", "2 actions in 1 run")
	h.says(0, "list --app nothing", "No action matches.")
}

func TestAuditNamesMatchInAnyCaseAndScript(t *testing.T) {
	var entries []audit.Entry
	for _, name := range []string{"Éditeur", "Файлы [*]", "Файлы [x]", "editeur"} {
		entries = append(entries, audit.Entry{Time: time.Now(), Intent: audit.Intent{Agent: name, App: name, Run: name}})
	}
	h := newAuditHome(t, entries...)
	for name, want := range map[string]int64{"éDITEUR": 1, "фАЙЛЫ [*]": 2, " Editeur\r": 4} {
		if got := auditLines[audit.Entry](t, h.exits(0, "export", "--app", name, "--app", "ж?", "--agent", name, "--run", name)); len(got) != 1 || got[0].ID != want {
			t.Errorf("%q: got %+v", name, got)
		}
	}
}

func TestAuditSinceATimeOfDayLooksBack(t *testing.T) {
	now := time.Now().UTC()
	h := newAuditHome(t, audit.Entry{Time: now.Add(-30 * time.Hour)}, audit.Entry{Time: now.Add(-3 * time.Hour)})
	for _, back := range []time.Duration{4 * time.Hour, 23*time.Hour + 50*time.Minute} {
		h.says(0, "stats --since "+now.Add(-back).Format("15:04"), "1 action in")
	}
}

func TestAuditNamesBadInput(t *testing.T) {
	h := newAuditHome(t, auditNight()...)
	h.record(1)
	auditMust(t, os.WriteFile(filepath.Join(h.dir, "notes"), []byte("not a checkpoint"), 0o600))
	for args, cause := range map[string]string{
		"list --since soon": `"soon" is not a time`, "stats --class deleet": "purchase", "export --reason no": "user_denied", "report --status ok": "executed",
		"list --since 1h --until 2h": "is after", "list --limit -1": "negative", "export --format xml": "jsonl", "show x": "not an action's ID",
		"show 99": "actions 1 to 7", "tail --cursor 5": "LOG:ROW:HASH", "tail --cursor start -n 1": "only one", "verify --checkpoint gone": "gone",
		"verify --checkpoint /dev/null": "no checkpoint", "verify --checkpoint /dev/zero": "limit", "prune": "--before", "prune --before 3M": "months",
		"list --db gone.db": "gone.db", "export -o audit.db": "part of the log", "report -o audit.checkpoint": "part of the log",
		"verify --save audit.checkpoint": "part of the log", "tail --cursor-file audit.checkpoint": "part of the log",
		"verify --save notes": "line 1", "tail --cursor-file notes": "line 1",
	} {
		h.says(2, args, cause)
	}
	h.says(0, "verify", "7 actions")
}

func TestAuditShowTellsTheWholeStory(t *testing.T) {
	h := newAuditHome(t, auditNight()...)
	h.says(0, "show 1", "Action 1: click push button “Delete” in thunar", "When 2026-03-01 09:00:00", "Agent tidy", "Run R1", "Sandbox on",
		"Endpoint claimed harmless, confidence 0.99", "guard found delete: the control says “Delete”", "Window Downloads", "Done to report.txt",
		"allowed by owner, with “USB keyboard”", "Policy revision rev1", "Screen hash abcd", "Window digest ef01", "Delivery delivered_unverified")
	h.says(0, "show 2", "denied by owner, with “USB keyboard”", "refused (user_denied)", "nothing was sent")
	h.says(0, "show 3", "grant a mandate", "Mandate m7", "Terms lets ", "thunar")
	h.says(0, "show 4", "allowed by mandate m7, granted in action 3 by owner, with “mouse”: lets ", "no outcome was recorded", "delivery_uncertain")
	h.says(0, "show 5", "type 41 characters", "Sandbox off", "Endpoint claimed nothing")
	h.says(0, "show 6", "shell d1g3st", "Command rm -r old", "execute, delete", "Sandbox none")
	listed := strings.TrimSuffix(h.exits(0, "list", "--json", "--limit", "1"), "}\n")
	if shown := h.exits(0, "show", "6", "--json"); shown != listed+`,"undoable":false,"undo":"cannot be undone: nothing was sent"}`+"\n" {
		t.Errorf("got %s", shown)
	}
}

func TestAuditTellsOfCommandsAndOfAChangeCutShort(t *testing.T) {
	h := newAuditHome(t,
		audit.Entry{Time: time.Now(), Intent: audit.Intent{Operation: action.Shell, Detail: strings.Repeat("ab", 16), App: "cd, rm", Target: action.Label{Role: "command"}}},
		audit.Entry{Time: time.Now(), Intent: audit.Intent{Operation: "prune", User: "owner"}})
	h.says(0, "list", "shell abababab cd, rm ", "prune - - failed delivery_uncertain")
	h.says(0, "show 1", "Action 1: run cd, rm in a shell")
	h.says(0, "show 2", "begun by owner")
}

func TestAuditStats(t *testing.T) {
	h := newAuditHome(t, auditNight()...)
	h.says(0, "stats", "5 actions in 3 runs", "Destructive 4, of which 1 sent and 1 uncertain", "Prompts 2: 1 allowed, 1 denied, 0 unanswered", "Changes grant 1",
		"found destructive by guard: 2, of which 1 sent", "CLASS TARGET 2 1 1 delete push button “Delete” in thunar")
	h.says(0, "stats --json", `"called_harmless_found_destructive":{"count":2,"sent":1,"uncertain":0,"left_to_agent":0,"newest":[{"id":1,`,
		`"labels_that_prompt_most":[{"app":"thunar","target":{"role":"push button","name":"Delete"},"class":"delete","count":2,`,
		`"by_authority":{"mandate":1,"ordinary":1,"person":1}`)
}

func TestAuditExportsLoseNothing(t *testing.T) {
	want := slices.Collect(testlog.Busy(1200, time.Now()))
	h := newAuditHome(t, want...)
	h.exits(0, "export", "-o", "all.csv")
	file, err := os.Open(filepath.Join(h.dir, "all.csv"))
	auditMust(t, err)
	defer file.Close()
	sheet, err := csv.NewReader(file).ReadAll()
	auditMust(t, err)
	got := auditLines[audit.Entry](t, h.exits(0, "export"))
	if info, _ := file.Stat(); len(got) != len(want) || len(sheet) != len(want)+1 || info.Mode().Perm() != 0o600 {
		t.Fatalf("%d lines, %d rows, mode %v", len(got), len(sheet), info.Mode())
	}
	for i, e := range want {
		if e.Status == "" {
			e.Result = audit.Result{Status: action.Failed, Delivery: action.DeliveryUncertain, Message: got[i].Message}
		}
		cell := func(name string) string { return sheet[i+1][slices.Index(sheet[0], name)] }
		if !reflect.DeepEqual(got[i], e) || cell("object") != e.Object || cell("why") != e.Why || cell("delivery") != string(e.Delivery) {
			t.Fatalf("got %+v and %q, want %+v", got[i], sheet[i+1], e)
		}
	}
	for _, fields := range []reflect.Type{reflect.TypeFor[audit.Intent](), reflect.TypeFor[audit.Result]()} {
		for field := range fields.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "target" && name != "-" && !slices.Contains(sheet[0], name) {
				t.Errorf("CSV has no column %s", name)
			}
		}
	}
}

// auditHostile has the text in every field, as a log from another machine could.
func auditHostile(text string) (e audit.Entry) {
	for _, part := range []any{&e.Intent, &e.Target, &e.Result} {
		for _, field := range reflect.ValueOf(part).Elem().Fields() {
			if field.Kind() == reflect.String {
				field.SetString(text)
			}
		}
	}
	e.Time, e.Classes, e.ClaimedHarmless = time.Now(), []action.Class{action.Class(text)}, true
	return e
}

func TestAuditTextCannotDriveATerminal(t *testing.T) {
	h := newAuditHome(t, auditHostile("a\x1b]0;x\a\x1b[2J\u009b\u202e\r\n\t\b\x7fb"))
	for _, args := range []string{"list", "list --json", "show 1", "show 1 --json", "stats", "stats --json", "export", "export --format csv", "tail", "tail --json=false", "report"} {
		out := h.exits(0, strings.Fields(args)...)
		if i := strings.IndexFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }); i >= 0 || !strings.Contains(out, "]0;x") {
			t.Errorf("%s printed %.200q", args, out[max(i, 0):])
		}
	}
}

func TestAuditTextIsNoFormula(t *testing.T) {
	var entries []audit.Entry
	for _, text := range []string{"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "\u200b=1", "＝1", `x;=HYPERLINK("y")`, "x\n=1", `x",=1`} {
		entries = append(entries, auditHostile(text))
	}
	out := newAuditHome(t, entries...).exits(0, "export", "--format", "CSV")
	sheet, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || len(sheet) != len(entries)+1 || !slices.Contains(sheet[1], "'=1+1") {
		t.Fatalf("%v:\n%s", err, out)
	}
	for _, cell := range append(slices.Concat(sheet...), strings.FieldsFunc(out, func(r rune) bool { return r == ';' || r == '\n' })...) {
		if strings.IndexAny(cell, "=+-@＝\t\r ") == 0 {
			t.Errorf("a cell is %q", cell)
		}
	}
}

func TestAuditReadsNothingIntoBeing(t *testing.T) {
	h := newAuditHome(t)
	for _, args := range []string{"list", "stats", "verify", "report"} {
		h.says(0, args, "The log is empty.")
	}
	h.says(0, "prune --before now", "Nothing to prune")
	if out := h.exits(0, "export") + h.exits(0, "tail"); out != "" {
		t.Errorf("got %q", out)
	}
	if files, err := os.ReadDir(h.dir); err != nil || len(files) > 0 {
		t.Errorf("made %v, %v", files, err)
	}
}
