package review

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestWhen(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2026, 3, 30, 0, 30, 0, 0, berlin) // the day before had 23 hours
	for text, want := range map[string]string{
		"now": "03-30 00:30", "2h": "03-29 22:30", " 2 Hours ago ": "03-29 22:30", "1h30m": "03-29 23:00", "1.5h": "03-29 23:00", "1w": "03-22 23:30",
		"today": "03-30 00:00 to 03-31 00:00", "Yesterday": "03-29 00:00 to 03-30 00:00", "yesterday 18:00": "03-29 18:00", "0:10": "03-30 00:10",
		"2026-03-01": "03-01 00:00 to 03-02 00:00", "2026-03-01 14:30:00": "03-01 14:30", "2026-03-01t14:30:00.5z": "03-01 15:30", "2026-03-01T14:30-05:00": "03-01 20:30",
		"": "", "2": "", "-2h": "", "h": "", "2ms": "", "3M": "", "3 months": "", "2026-02-30": "", "03/01/2026": "", "0001-01-01": "", "9999999w": "", "ago": "",
	} {
		start, end, err := when(text, now)
		got := start.In(berlin).Format("01-02 15:04")
		if err != nil {
			got = ""
		} else if !end.Equal(start) {
			got += end.Format(" to 01-02 15:04")
		}
		if got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestADayThatHasNoMidnight(t *testing.T) {
	for zone, first := range map[string]string{"America/Santiago": "2025-09-07", "Atlantic/Azores": "2025-03-30", "Africa/Cairo": "2025-04-25"} {
		place, err := time.LoadLocation(zone)
		must(t, err)
		dawn, err := time.ParseInLocation(time.DateTime, first+" 01:00:00", place)
		must(t, err)
		noon := dawn.Add(11 * time.Hour)
		for text, now := range map[string]time.Time{first: noon, "today": noon, "yesterday": noon.AddDate(0, 0, 1)} {
			if start, end, err := when(text, now); err != nil || !start.Equal(dawn) || end.Sub(start) != 23*time.Hour {
				t.Errorf("%s, %s: got %v to %v, %v", zone, text, start, end, err)
			}
		}
		if _, end, _ := when("yesterday", noon); !end.Equal(dawn) {
			t.Errorf("%s: the day before ends at %v", zone, end)
		}
	}
}

func FuzzWhen(f *testing.F) {
	for _, seed := range []string{"1d12h", "yesterday 9:00", "2026-03-01T14:30:00+02:00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if start, end, err := when(text, time.Now()); err == nil && (start.IsZero() || end.Before(start)) {
			t.Errorf("%q gave %v to %v", text, start, end)
		}
	})
}

func TestColumnsLineUpInAnyScript(t *testing.T) {
	var out strings.Builder
	rows := newTable(&out)
	for _, cell := range []string{"削除", "e\u0301", "abcde"} {
		_ = rows.add(cell, "|")
	}
	if err := rows.flush(); err != nil || out.String() != "削除   |\ne\u0301      |\nabcde  |\n" {
		t.Errorf("got %v:\n%s", err, &out)
	}
}
