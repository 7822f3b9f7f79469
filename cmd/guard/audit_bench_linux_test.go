package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/audit"
	"guard/internal/testdesk"
	"guard/internal/testlog"
)

// BenchmarkAudit measures whole guard processes on long logs. Run it with -benchtime 1x: each figure is already a median.
func BenchmarkAudit(b *testing.B) {
	status := testdesk.WithGuard(nil, func(binary string) int {
		for _, actions := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(actions, "_actions"), func(b *testing.B) {
				log := longLog{binary, filepath.Join(b.TempDir(), "audit.db"), actions, time.Now()}
				auditMust(b, testlog.Write(log.path, testlog.Busy(actions, log.end)))
				log.benchPages(b)
				for _, command := range []string{"verify", "export", "export --format csv", "stats", "report"} {
					b.Run(strings.ReplaceAll(command, " --format ", "_"), func(b *testing.B) { log.benchWhole(b, strings.Fields(command)) })
				}
				b.Run("append", log.benchAppend)
			})
		}
		return 0
	})
	if status != 0 {
		b.Fatal("guard does not build")
	}
}

type longLog struct {
	binary, path string
	actions      int
	end          time.Time
}

// medians takes the works in turn, so that a busy moment slows them alike.
func medians(runs int, works ...func()) []float64 {
	times := make([][]float64, len(works))
	for range runs {
		for i, work := range works {
			began := time.Now()
			work()
			times[i] = append(times[i], time.Since(began).Seconds()*1000)
		}
	}
	var middles []float64
	for _, each := range times {
		middles = append(middles, slices.Sorted(slices.Values(each))[runs/2])
	}
	return middles
}

// shellQuery is guard's own query, indexes and all, for the newest 50 matches.
func shellQuery(filter audit.Filter) string {
	query, args := filter.Query(true, 1, math.MaxInt64)
	for _, arg := range args {
		query = strings.Replace(query, "?", strings.ReplaceAll(fmt.Sprintf("%#v", arg), `"`, "'"), 1)
	}
	return `SELECT i.action, i.time, i.body, o.body FROM (` + query + ` ORDER BY id DESC LIMIT 50) AS page
		CROSS JOIN log AS i ON i.kind = 'intent' AND i.action = page.id LEFT JOIN log AS o ON o.kind = 'outcome' AND o.action = page.id`
}

func (l longLog) benchPages(b *testing.B) {
	since := l.end.Add(-5 * time.Minute).Truncate(time.Second)
	until := l.end.Add(-testlog.Pace * time.Duration(l.actions/2)).Truncate(time.Second)
	// A filter that matches less than a page has to look at every action.
	for _, page := range []struct {
		name, flags string
		filter      audit.Filter
	}{
		{"agent", "--agent mailer", audit.Filter{Agents: []string{"mailer"}}},
		{"class", "--class purchase", audit.Filter{Classes: []action.Class{action.Purchase}}},
		{"denied_in_app", "--app thunar --reason user_denied", audit.Filter{Apps: []string{"thunar"}, Reasons: []action.Reason{action.UserDenied}}},
		{"oldest_run", "--run RUN000000000", audit.Filter{Runs: []string{"RUN000000000"}}},
		{"last_minutes", "--since " + since.Format(time.RFC3339), audit.Filter{Since: since}},
		{"long_ago", "--until " + until.Format(time.RFC3339), audit.Filter{Until: until}},
		{"none_in_app", "--app thunar --reason halted", audit.Filter{Apps: []string{"thunar"}, Reasons: []action.Reason{action.Halted}}},
		{"failed_in_run", "--run RUN000000000 --status failed", audit.Filter{Runs: []string{"RUN000000000"}, Statuses: []action.Status{action.Failed}}},
		{"no_match", "--reason halted", audit.Filter{Reasons: []action.Reason{action.Halted}}},
	} {
		b.Run("page_"+page.name, func(b *testing.B) {
			query := shellQuery(page.filter)
			var lines [3]int
			run := func(i int, program string, args ...string) func() {
				return func() {
					out, err := exec.Command(program, args...).Output()
					auditMust(b, err)
					lines[i] = bytes.Count(out, []byte("\n"))
				}
			}
			for b.Loop() {
				ms := medians(11, run(0, l.binary, append([]string{"audit", "list", "--json", "--limit", "50", "--db", l.path}, strings.Fields(page.flags)...)...),
					run(1, "sqlite3", l.path, query), run(2, l.binary, "--help"))
				if lines[0] != lines[1] {
					b.Fatalf("guard found %d actions, and sqlite3 %d", lines[0], lines[1])
				}
				b.ReportMetric(ms[0], "guard-ms")
				b.ReportMetric(ms[1], "sqlite3-ms")
				b.ReportMetric(ms[2], "start-ms")
				b.ReportMetric(ms[0]/(ms[1]+ms[2]), "ratio")
			}
		})
	}
}

func (l longLog) benchWhole(b *testing.B, args []string) {
	for b.Loop() {
		command := exec.Command(l.binary, slices.Concat([]string{"audit", "--db", l.path}, args)...)
		began := time.Now()
		auditMust(b, command.Start())
		// A child's own account of its peak starts from this process's, so the kernel is asked instead.
		var peakKB int
		for ; ; time.Sleep(20 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
			_, peak, running := strings.Cut(string(status), "VmHWM:")
			if _, err := fmt.Sscan(peak, &peakKB); !running || err != nil {
				break
			}
		}
		auditMust(b, command.Wait())
		b.ReportMetric(float64(time.Since(began).Microseconds())/float64(l.actions), "µs/action")
		spent := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		b.ReportMetric(float64(spent.Microseconds())/float64(l.actions), "cpu-µs/action")
		b.ReportMetric(float64(peakKB)/1000, "peak-MB")
	}
}

// benchAppend is the log's share of one `guard act`, beside the same on a new log.
func (l longLog) benchAppend(b *testing.B) {
	appendTo := func(path string) func() {
		return func() {
			log, err := audit.Open(path)
			auditMust(b, err)
			id, err := log.Begin(b.Context(), audit.Intent{Agent: "bench", Operation: action.Click})
			auditMust(b, err)
			auditMust(b, log.Finish(b.Context(), id, audit.Result{Status: action.Executed}))
			auditMust(b, log.Close())
		}
	}
	for b.Loop() {
		ms := medians(201, appendTo(l.path), appendTo(filepath.Join(b.TempDir(), "audit.db")))
		b.ReportMetric(ms[0], "long-ms")
		b.ReportMetric(ms[1], "new-ms")
		b.ReportMetric(ms[0]/ms[1], "ratio")
	}
}
