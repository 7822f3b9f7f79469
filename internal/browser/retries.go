package browser

import (
	"slices"
	"time"
)

// This file keeps a write that was stopped from leaving as a page's retry, and tells that from a new attempt.

// stoppage remembers a write that did not leave.
type stoppage struct {
	likeness
	by  *step
	tab *tab
	// first is when it was stopped, and last and logged when it was last tried and that was logged.
	first, last, logged time.Time
	// retried is set once the page has been seen to try it again by itself, and varies if that was in other words.
	retried, varies bool
	// unasked is set if it was stopped only for following one that was denied.
	unasked bool
}

func (c *causes) noteStopped(w *write, by *step) *stoppage {
	s := &stoppage{likeness: w.likeness, by: by, tab: w.tab, first: w.came, last: w.came}
	by.stopped, c.stoppages = true, newest(append(c.stoppages, s))
	return s
}

// noteSent forgets that such a write was stopped, now that one has been let go.
func (c *causes) noteSent(w *write) {
	c.stoppages = slices.DeleteFunc(c.stoppages, func(s *stoppage) bool { return s.same == w.same })
}

// stoppageOf prefers the very same write. One that is only of the same shape counts until its page is left.
func (c *causes) stoppageOf(w *write) (found *stoppage) {
	for _, s := range c.stoppages {
		isLeft := s.tab != nil && (s.tab.loaded.After(s.first) || !s.tab.closed.IsZero())
		switch {
		case s.same == w.same && (!s.unasked || !isLeft):
			found = s
		case s.shape == w.shape && !isLeft && (found == nil || found.same != w.same):
			found = s
		}
	}
	return found
}

// ruleOnRetry rules on a write that may be a retry. near is the input just before it, if any, which is the person's or else by's.
// Where that may have caused it, and so may a timer, the person is asked: neither a leak nor a silent loss will do.
func (c *causes) ruleOnRetry(w *write, by *step, near input, persons bool) (_ ruling, isRetry bool) {
	const longestBackoff = time.Minute
	s := c.stoppageOf(w)
	if s == nil || w.reads && !w.acts { // only a rule stops that, and it will again
		return ruling{}, false
	}
	if by == s.by && !persons {
		near = input{} // it caused the first
	}
	isSame, isRecent := s.same == w.same, w.came.Sub(s.last) < longestBackoff
	isMeant := near.presses && (persons || by.Terms != Ordinary || w.Form)
	tookOver := c.touch(w.tab).at.After(s.first)
	switch {
	case isMeant && (w.Form || !isRecent || near.place != "" && near.place == s.by.input.place):
		return ruling{}, false
	case s.retried && isRecent && (isSame || s.varies):
	case !isSame && (s.retried || !isRecent) && (isMeant || persons):
		return ruling{}, false
	case isMeant && !persons:
		w.Again = isSame
		return ruling{by: by, waits: true}, true
	case isMeant, !isSame && tookOver && persons:
		w.Again = true
		return ruling{by: s.by, waits: true}, true
	case !near.presses:
		s.retried, s.varies = true, s.varies || !isSame
	}
	return ruling{by: s.by, repeats: s}, true
}
