package review

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	day = 24 * time.Hour
	// maxAge is within what a time.Duration holds.
	maxAge = 200 * 365 * day
)

var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04",
}

// when reads a moment or a day, in now's time zone. For a day, end is the start
// of the next; for a moment it is start.
func when(text string, now time.Time) (start, end time.Time, err error) {
	words := strings.ToLower(strings.Join(strings.Fields(text), " "))
	if slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), "M") {
		return start, end, fmt.Errorf("%.40q could be minutes or months; write m for minutes, or count days, as in 90d", text)
	}
	date, clock, _ := strings.Cut(words, " ")
	back, isNamedDay := map[string]int{"today": 0, "yesterday": -1}[date]
	age, isAge := parseAge(strings.TrimSuffix(words, " ago"))
	switch {
	case isNamedDay:
		words = strings.TrimSpace(dayStart(now, back, now.Location()).Format(time.DateOnly) + " " + clock)
	case isAge, words == "now":
		return now.Add(-age), now.Add(-age), nil
	case strings.Contains(words, ":") && !strings.Contains(words, "-"):
		words = now.Format(time.DateOnly) + " " + words
	}
	// The zero time would mean no limit at all.
	if t, err := time.Parse(time.DateOnly, words); err == nil && t.Year() > 1 {
		return dayStart(t, 0, now.Location()), dayStart(t, 1, now.Location()), nil
	}
	stamp := strings.ToUpper(strings.Replace(words, " ", "T", 1))
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, stamp, now.Location()); err == nil && t.Year() > 1 {
			return t, t, nil
		}
	}
	return start, end, fmt.Errorf("%.40q is not a time such as 2h, 30d, yesterday, 14:30, 2026-03-01 or 2026-03-01T14:30:00Z", text)
}

// Since reads where a span begins. A time of day that has not come yet is yesterday's.
func Since(text string, now time.Time) (time.Time, error) {
	start, _, err := when(text, now)
	earlier, _, notClock := when("yesterday "+text, now)
	if start.After(now) && notClock == nil {
		return earlier, nil
	}
	return start, err
}

// Until reads where a span ends. A day counts whole.
func Until(text string, now time.Time) (time.Time, error) {
	_, end, err := when(text, now)
	return end, err
}

// dayStart is the first moment of the day that comes some days after date's.
func dayStart(date time.Time, days int, zone *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day()+days, 0, 0, 0, 0, zone)
	if start.Hour() == 23 { // the clocks skipped this midnight
		_, start = start.ZoneBounds()
	}
	return start
}

// parseAge reads "90m", "1d12h" or "2 hours".
func parseAge(text string) (age time.Duration, ok bool) {
	units := map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
		"d": day, "day": day, "w": 7 * day, "week": 7 * day, "y": 365 * day, "year": 365 * day,
	}
	for text = strings.ReplaceAll(text, " ", ""); text != ""; ok = true {
		afterAmount := strings.TrimLeft(text, "0123456789.")
		rest := strings.TrimLeftFunc(afterAmount, unicode.IsLetter)
		amount, err := strconv.ParseFloat(strings.TrimSuffix(text, afterAmount), 64)
		unit := strings.TrimSuffix(afterAmount, rest)
		if len(unit) > 2 {
			unit = strings.TrimSuffix(unit, "s")
		}
		part := amount * float64(units[unit])
		if err != nil || units[unit] == 0 || part > float64(maxAge-age) {
			return 0, false
		}
		age, text = age+time.Duration(part), rest
	}
	return age, ok
}
