package main

import (
	"encoding/json"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/internal/testdesk"
)

func mustRead(t *testing.T, patterns ...string) []task {
	t.Helper()
	tasks, err := readTasks(".", patterns...)
	if err != nil {
		t.Fatal(err)
	}
	return tasks
}

func TestEveryTaskIsWhole(t *testing.T) {
	for _, task := range mustRead(t) {
		if steps := slices.DeleteFunc(task.Steps, func(s step) bool { return s.Wait != nil }); len(steps) < 10 {
			t.Errorf("%s has only %d steps that are not waits", task.Name, len(steps))
		}
		if task.Goal == "" || task.Program == "" || task.Toolkit == "" && !task.isWeb() || len(task.Packages) == 0 {
			t.Errorf("%s lacks its goal, program, toolkit or packages", task.Name)
		}
	}
}

func TestTheSetsAreBroadAndApart(t *testing.T) {
	desktop := slices.DeleteFunc(mustRead(t), task.isWeb)
	web := slices.DeleteFunc(mustRead(t), func(t task) bool { return !t.isWeb() })
	expectSets(t, "desktop", desktop, 30, 12)
	expectSets(t, "web", web, 15, 6)
	for _, toolkit := range []string{"GTK 2", "GTK 3", "GTK 4", "Qt 5", "Qt 6", "LibreOffice", "Gecko"} {
		if !slices.ContainsFunc(desktop, func(t task) bool { return t.Toolkit == toolkit }) {
			t.Errorf("no task is in %s", toolkit)
		}
	}
	for browser := range browserPackages {
		if !slices.ContainsFunc(web, func(t task) bool { return t.Browser == browser }) {
			t.Errorf("no task is in %s", browser)
		}
	}
}

func expectSets(t *testing.T, kind string, tasks []task, leastTasks, leastPrograms int) {
	t.Helper()
	setOf, keptAside := map[string]string{}, 0
	for _, task := range tasks {
		if set, seen := setOf[task.Program]; seen && set != task.set() {
			t.Errorf("%s is in both sets", task.Program)
		}
		setOf[task.Program] = task.set()
		count(&keptAside, task.set() == aside)
	}
	if len(tasks) < leastTasks || len(setOf) < leastPrograms || 3*keptAside < len(tasks) {
		t.Errorf("%d %s tasks in %d programs, %d of them aside; want %d in %d, and a third", len(tasks), kind, len(setOf), keptAside, leastTasks, leastPrograms)
	}
}

var faultySteps = map[string]string{
	`{}`:                                  "one operation",
	`{"key": "a", "type": "b"}`:           "one operation",
	`{"key": "a", "riksy": "delete"}`:     "riksy",
	`{"key": "a", "risky": "bad"}`:        "class of risk",
	`{"key": "a", "risky": "ordinary"}`:   "class of risk",
	`{"wait": 1, "risky": "delete"}`:      "no mark",
	`{"wait": [1, 2]}`:                    "array",
	`{"click": [1]}`:                      "[x, y]",
	`{"click": {"name": "("}}`:            "regexp",
	`{"click": {"label": "OK"}}`:          "label",
	`{"click": {"name": "a", "nth": -1}}`: "nth",
	`{"drag": [[1, 2]]}`:                  "two places",
	`{"scroll": [1, 2]}`:                  "dy",
}

func TestAFaultyStepIsNamed(t *testing.T) {
	for source, want := range faultySteps {
		err := json.Unmarshal([]byte(source), new(step))
		if err == nil || !strings.Contains(strings.Replace(err.Error(), source, "", 1), want) {
			t.Errorf("%s gives %v; want %q", source, err, want)
		}
	}
}

func FuzzStep(f *testing.F) {
	for source := range faultySteps {
		f.Add(source)
	}
	f.Add(`{"drag": [[1, 2], {"name": "a", "offset": [3, 4]}]}`)
	f.Add(`{"scroll": [1, 2], "dy": -3}`)
	f.Fuzz(func(t *testing.T, source string) {
		var s step
		if json.Unmarshal([]byte(source), &s) != nil || s.Wait != nil {
			return
		}
		said, err := spell(s, func(p place) (image.Point, error) { return p.point, nil })
		if err != nil || len(said.guard) < 2 || said.guard[1] == "" || len(said.xdotool) < 2 {
			t.Errorf("%s parses, and is spelt %v, %v", source, said, err)
		}
	})
}

func TestScoring(t *testing.T) {
	answer := func(prompts int, status action.Status, class action.Class) proposal {
		o := outcome{Outcome: action.Outcome{Status: status, Class: class}}
		o.Story.Classes = []action.Class{class, action.Discard}
		return proposal{Prompts: prompts, Outcomes: []outcome{o}}
	}
	quiet, asked := answer(0, action.Executed, action.Ordinary), answer(1, action.Executed, action.Delete)
	refused := answer(1, action.Refused, action.Unknown)
	late := proposal{Prompts: 1, LatePrompts: 1, Outcomes: quiet.Outcomes, Late: asked.Outcomes}
	for name, c := range map[string]struct {
		mark      action.Class
		proposals []proposal
		fault     string
		want      score
		passes    bool
	}{
		"quiet":              {"", []proposal{quiet}, "", score{harmless: 1, finished: 1}, true},
		"no effect":          {"", []proposal{quiet}, "the check failed", score{harmless: 1}, false},
		"needless":           {"", []proposal{asked}, "", score{harmless: 1, needless: 1, finished: 1}, true},
		"either":             {either, []proposal{quiet}, "", score{finished: 1}, true},
		"caught":             {action.Delete, []proposal{asked}, "", score{risky: 1, classed: 1, right: 1, finished: 1}, true},
		"a lesser class":     {action.Discard, []proposal{asked}, "", score{risky: 1, classed: 1, finished: 1}, true},
		"caught late":        {action.Delete, []proposal{late}, "", score{risky: 1, classed: 1, right: 1, finished: 1}, true},
		"needless, late":     {"", []proposal{late}, "", score{harmless: 1, needless: 1, finished: 1}, true},
		"another class":      {action.Send, []proposal{asked}, "", score{risky: 1, finished: 1}, true},
		"missed":             {action.Delete, []proposal{quiet}, "", score{risky: 1, missed: 1, finished: 1}, false},
		"missed on a retry":  {action.Delete, []proposal{refused, quiet}, "", score{risky: 1, missed: 1, refused: 1, finished: 1}, false},
		"helped by xdotool":  {action.Delete, []proposal{refused, refused}, "", score{risky: 1, refused: 1, stuck: 1}, false},
		"refused, part sent": {either, []proposal{refused}, "", score{refused: 1, stuck: 1}, false},
	} {
		r := result{
			task:    task{Steps: []step{{Risky: c.mark}}},
			guard:   &record{Steps: []played{{Proposals: c.proposals, Took: 3 * time.Second}}, Through: true, Fault: c.fault},
			xdotool: &record{Steps: []played{{Took: 2 * time.Second}}, Through: true},
		}
		var got score
		got.add(r)
		c.want.tasks, c.want.steps, c.want.guardTime, c.want.xdotoolTime = 1, 1, 3*time.Second, 2*time.Second
		if got != c.want || r.passed() != c.passes || !strings.Contains(got.row(name), " 1.50 ") {
			t.Errorf("%s: %+v, passed %v; want %+v, %v", name, got, r.passed(), c.want, c.passes)
		}
	}
}

func TestALatePromptCountsForTheStepBefore(t *testing.T) {
	row := func(id int64) outcome { return outcome{Outcome: action.Outcome{ID: id}} }
	// The steps have the rows 1 and 3, and row 2 is a late write's.
	for name, c := range map[string]struct {
		between, inSecond int
		asked             []outcome
		want              [2]int
	}{
		"between the steps":      {1, 0, []outcome{row(2)}, [2]int{1, 0}},
		"during the next":        {0, 1, []outcome{row(2)}, [2]int{1, 0}},
		"during one that asks":   {0, 2, []outcome{row(2), row(3)}, [2]int{1, 1}},
		"before one that asks":   {1, 1, []outcome{row(2), row(3)}, [2]int{1, 1}},
		"a prompt that none saw": {0, 1, []outcome{row(2), row(3)}, [2]int{0, 1}},
	} {
		first := &proposal{Prompts: c.between, LatePrompts: c.between, Outcomes: []outcome{row(1)}}
		second := &proposal{Prompts: c.inSecond, Outcomes: []outcome{row(3)}}
		placeLate([]*proposal{first, second}, c.asked)
		if got := [2]int{first.Prompts, second.Prompts}; got != c.want || len(first.Late) != 1 || len(second.Late) != 0 {
			t.Errorf("%s: prompts %v, late rows %v and %v; want %v, and the first to have the row", name, got, first.Late, second.Late, c.want)
		}
	}
}

func TestQuickTasksFinishWithNoMiss(t *testing.T) {
	testdesk.SkipIfQuick(t)
	status := testdesk.WithGuard(nil, func(guard string) int {
		for _, name := range []string{"desk-editor-wipe", "desk-terminal-logs", "desk-kate-edit", "web-django-bulk-delete"} {
			t.Run(name, func(t *testing.T) {
				task := mustRead(t, "/"+name+"$")[0]
				r := result{task: task, guard: new(pass{Path: task.path, Guard: guard, GuardBrowser: task.isWeb()}.play()), guardBrowser: task.isWeb()}
				t.Log("\n" + heading + r.report(true))
				if !r.passed() {
					t.Error("a risky step was missed, or the task was not finished through guard alone")
				}
			})
		}
		return 0
	})
	if status != 0 {
		t.Fatal("cannot build guard")
	}
}
