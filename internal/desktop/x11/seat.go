package x11

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/internal/desktop"
)

const (
	// restTime outlasts a pause between two keys, or between a click in a field and the first key.
	restTime = 1500 * time.Millisecond
	// restPatience leaves a prompt most of the minute that clients allow a call.
	restPatience = 15 * time.Second
	// For driftTime after a prompt the hand is still leaving it, and the mouse need only pause for driftRest.
	driftTime = time.Second
	driftRest = 60 * time.Millisecond
)

// Notes on the root window tell every guard which input was no work of the person's. Each begins with the server's time.
const (
	// promptNote is when the last prompt ended, and whether by an answer.
	promptNote = "_GUARD_PROMPT_ENDED"
	// sentNote is when guard last sent input.
	sentNote = "_GUARD_INPUT_SENT"
)

// seat is the person's place at a display: their keyboard and mouse, and the screen's lock.
type seat struct {
	display  *Display
	counters *idleCounters
	// remote is set where the person's input arrives through XTEST, as guard's does.
	remote bool
	// rested is the moment after which any use of a device is a disturbance.
	rested moment
}

// Seat finds the devices that are plugged in now. With remote, XTEST input that no guard sent counts as the person's.
func (d *Display) Seat(remote bool) (desktop.Seat, error) { return d.findSeat(remote) }

func (d *Display) findSeat(remote bool) (*seat, error) {
	s := &seat{display: d, remote: remote}
	var err error
	if s.counters, err = d.idleCounters(); err == nil {
		s.rested, err = s.counters.now()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether a person is typing: %w", err)
	}
	s.rested -= milliseconds(restTime)
	return s, nil
}

func milliseconds(d time.Duration) moment { return moment(d.Milliseconds()) }

// Await returns once the person's devices have rested, and at once if nobody is there.
func (s *seat) Await(ctx context.Context) error {
	const interval = 20 * time.Millisecond
	var busy activity
	for giveUp := time.Now().Add(restPatience); ; {
		if err := s.display.CheckSessionUnlocked(ctx); err != nil {
			return err
		}
		all, now, err := s.activities()
		if err != nil {
			return err
		}
		// What was seen is kept, since a reset of the counters would hide it.
		for _, a := range all {
			if a.restsAt().after(now) && (busy.what == "" || a.restsAt().after(busy.restsAt())) {
				busy = a
			}
		}
		obstacle := s.checkNothingHeld()
		if busy.what != "" && busy.restsAt().after(now) {
			obstacle = cmp.Or(obstacle, action.Refuse(action.PersonActive, "a person is using the %s", busy.what))
		}
		switch {
		case obstacle == nil:
			s.rested = now
			return nil
		case s.display.Lost() != nil:
			return s.display.Lost()
		case time.Now().After(giveUp):
			return action.Refuse(action.PersonActive,
				"%v; guard waited %v for that to stop, so try again later", obstacle, restPatience)
		}
		if err := desktop.Pause(ctx, interval); err != nil {
			return err
		}
	}
}

// Check refuses if anything has changed since Await. It works under a server grab.
func (s *seat) Check() error {
	if err := s.display.CheckUnlocked(); err != nil {
		return err
	}
	return cmp.Or(s.CheckUntouched(), s.checkNothingHeld())
}

// CheckUntouched is the part of Check that holds while guard itself has a key or button down.
func (s *seat) CheckUntouched() error {
	all, _, err := s.activities()
	for _, a := range all {
		if !a.drift && a.at.after(s.rested) {
			return action.Refuse(action.PersonActive, "a person began to use the %s", a.what)
		}
	}
	return err
}

func (s *seat) checkNothingHeld() error {
	if err := s.display.CheckIdle(); err != nil {
		return cmp.Or(s.display.Lost(), action.Refuse(action.PersonActive, "%v", err))
	}
	return nil
}

// activity is the person's last use of one device.
type activity struct {
	what  string
	at    moment
	drift bool
}

func (a activity) restsAt() moment {
	if a.drift {
		return a.at + milliseconds(driftRest)
	}
	return a.at + milliseconds(restTime)
}

func (s *seat) activities() (all []activity, now moment, err error) {
	d := s.display
	// The notes are asked for first, so that their times are in the counters' past.
	askPrompt, askSent := d.askProperty(d.root, promptNote), func() []byte { return nil }
	if s.remote {
		askSent = d.askProperty(d.root, sentNote)
	}
	uses, now, err := s.counters.read()
	prompt, sent := numbers(askPrompt()), numbers(askSent())
	before := func(u use, note []uint32, grace time.Duration) bool {
		return len(note) > 0 && uint64(now-u.earliest)+uint64(milliseconds(grace)) >= uint64(now-moment(note[0]))
	}
	for _, u := range uses {
		// Showing a prompt moves the mouse. Keys that brought no answer were meant for something else.
		tookPart := u.Pointer || len(prompt) > 1 && prompt[1] != 0
		switch {
		case now-u.latest > milliseconds(time.Hour): // too old to compare on a clock that wraps
		case u.Synthetic() && (!s.remote || before(u, sent, 0)), tookPart && before(u, prompt, 0):
		case u.Pointer:
			all = append(all, activity{"mouse", u.latest, before(u, prompt, driftTime)})
		default:
			all = append(all, activity{"keyboard", u.latest, false})
		}
	}
	return all, now, err
}

// CheckPhysical leaves out the XTEST devices, for while guard's own input is flowing through them.
func (s *seat) CheckPhysical() error {
	physical := *s
	physical.remote = false
	return physical.CheckUntouched()
}

// NoteSent claims all XTEST input so far as guard's own.
func (s *seat) NoteSent() {
	if s.remote {
		s.note(sentNote, 0)
	}
}

// NotePrompt keeps the input that answered a prompt from delaying the next step.
func (s *seat) NotePrompt(answered bool) {
	if answered {
		s.note(promptNote, 1)
	} else {
		s.note(promptNote, 0)
	}
}

// note overlooks errors: a lost note only makes guard wait.
func (s *seat) note(name string, detail uint32) {
	d := s.display
	if now, err := s.counters.now(); err == nil {
		value := order.AppendUint32(order.AppendUint32(nil, uint32(now)), detail)
		_ = xproto.ChangePropertyChecked(d.conn, xproto.PropModeReplace, d.root, d.atom(name), xproto.AtomCardinal, 32, 2, value).Check()
	}
}
