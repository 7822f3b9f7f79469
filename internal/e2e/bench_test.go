package e2e

import (
	"fmt"
	"image"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// rest makes each measurement start on a settled desktop.
const rest = 600 * time.Millisecond

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func report(b *testing.B, name string, own, baseline time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(own.Seconds()*1000/float64(b.N), name+"-ms")
	b.ReportMetric(baseline.Seconds()*1000/float64(b.N), "baseline-ms")
	b.ReportMetric(own.Seconds()/baseline.Seconds(), name+"-ratio")
}

// BenchmarkOrdinary compares whole processes of guard and of xdotool.
func BenchmarkOrdinary(b *testing.B) {
	s := newSessionOfSize(b, image.Pt(1920, 1080))
	s.zenity("Name", "--entry")
	field := s.find("Name", "text", "").Centre()
	for name, c := range map[string]struct{ own, baseline []any }{
		"click": {[]any{"click", field}, []any{"mousemove", field, "click", 1}},
		"type":  {[]any{"type", "The quick brown fox jumps over the lazy dog"}, []any{"type", "The quick brown fox jumps over the lazy dog"}},
	} {
		b.Run(name, func(b *testing.B) {
			var own, baseline time.Duration
			for b.Loop() {
				time.Sleep(rest)
				own += timed(func() { s.tool(guardBinary, append([]any{"act", "--execute"}, c.own...)...) })
				time.Sleep(rest)
				baseline += timed(func() { s.tool("xdotool", c.baseline...) })
			}
			report(b, name, own, baseline)
		})
	}
}

// BenchmarkPrompt compares the time from starting guard to a visible prompt with scrot of the same screen.
func BenchmarkPrompt(b *testing.B) {
	s := newSessionOfSize(b, image.Pt(1920, 1080))
	button := s.question("Confirm").delete.Centre()
	var own, baseline time.Duration
	for b.Loop() {
		time.Sleep(rest)
		var r *run
		own += timed(func() {
			r = s.propose("click", button)
			_, err := s.person.AwaitPrompt(s.patiently())
			s.must(err)
		})
		r.deny()
		baseline += timed(func() { s.tool("scrot", "--overwrite", filepath.Join(s.desk.Home, "screen.png")) })
	}
	report(b, "prompt", own, baseline)
}

// BenchmarkSnapshot compares a snapshot of Thunar's list view with 1,000 files and with 3.
func BenchmarkSnapshot(b *testing.B) {
	snapshot := func(files int) func() {
		s := newSessionOfSize(b, image.Pt(1920, 1080))
		for i := range files - 3 {
			s.write(fmt.Sprintf("Documents/z-%03d.txt", i), "")
		}
		s.thunar()
		s.quietly("key", "ctrl+2")
		s.find("Documents", "table cell", "notes.txt")
		c := s.client("thunar")
		return func() {
			if tree := s.tool(c.binary, "snapshot", "--app", "thunar", "-i", "--compact", "--include-bounds", "--skeleton"); !strings.Contains(tree, "notes.txt") {
				b.Fatal(tree)
			}
		}
	}
	many, few := snapshot(1000), snapshot(3)
	time.Sleep(4 * rest)
	var own, baseline time.Duration
	for b.Loop() {
		own += timed(many)
		baseline += timed(few)
	}
	report(b, "snapshot", own, baseline)
}
