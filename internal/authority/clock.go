package authority

import (
	"time"
)

// Moment is one reading of both clocks: the wall clock, which can be set, and
// the time since boot, which cannot, and runs on through a suspend.
type Moment struct {
	Wall   time.Time     `json:"wall"`
	Boot   string        `json:"boot"`
	Uptime time.Duration `json:"uptime"`
}

// since is the time that has surely passed, and whether it was all in one boot.
func (m Moment) since(earlier Moment) (time.Duration, bool) {
	if m.Boot == earlier.Boot && m.Uptime >= earlier.Uptime {
		return m.Uptime - earlier.Uptime, true
	}
	return m.Uptime, false
}

// advancedTo moves a mandate's own clock on to a reading, by whichever clock
// says more. It is not known after a reboot with the wall clock set back,
// since nothing then says how long the machine was off.
func (m Moment) advancedTo(reading Moment) (_ Moment, known bool) {
	const drift = time.Minute
	elapsed, sameBoot := reading.since(m)
	earliest := m.Wall.Add(elapsed)
	known = sameBoot || !reading.Wall.Before(earliest.Add(-drift))
	if reading.Wall.Before(earliest) {
		reading.Wall = earliest
	}
	return reading, known
}
