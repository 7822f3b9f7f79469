package desktop

import (
	"context"
	"image"
	"slices"
	"time"

	"guard/action"
	"guard/screenstate"
)

// This file is about what a page shows only under the pointer.

// unfolded reports whether a later reading differs only in the label of the very same control of a page,
// and the gate takes that label as it took the first.
func (s *scene) unfolded(now reading) bool {
	was := s.Finding.Target
	if was.Origin == "" || !s.action.Op.Points() || s.judge == nil {
		return false
	}
	folded := now
	folded.Target.Name, folded.Target.Hidden = was.Name, was.Hidden
	if s.compare(folded) != nil {
		return false
	}
	later := *s
	later.adopt(now)
	later.label = pixelLabel{}
	return s.judge.MayUnfold(s.Target(), later.Target())
}

// movesAfter adds a step to the places by which the agent's pointer came to where it rests.
func (s *scene) movesAfter() []image.Point {
	const longest = 4
	switch moves := s.previous.Moves; {
	case s.action.Op == action.Move:
		return slices.Compact(append(slices.Clone(moves[max(0, len(moves)+1-longest):]), s.action.At))
	case s.action.Op.Points():
		return []image.Point{s.action.At}
	default:
		return moves
	}
}

// reopen brings back a page's menu that closed when the pointer went to the card, by making the agent's last moves again.
// The browser may describe its items anew, so the state that it returns has the handle of the one that is in the target's place.
func (s *scene) reopen(ctx context.Context, approved screenstate.State) (screenstate.State, error) {
	if s.Finding.Target.Origin == "" || !s.action.Op.Points() {
		return approved, nil
	}
	moves := slices.DeleteFunc(slices.Clone(s.previous.Moves), func(p image.Point) bool { return !p.In(s.Window.Visible) })
	if len(moves) == 0 || moves[len(moves)-1] != s.pointer {
		return approved, nil // it was not the agent that left the pointer there
	}
	for _, dwell := range []time.Duration{0, SettleTime, hoverTime} {
		for i := 0; i < len(moves) && dwell > 0; i++ {
			if err := s.visit(ctx, moves[i], dwell); err != nil {
				return approved, err
			}
		}
		now, err := s.read(ctx, false)
		if err != nil || now.control() == s.control() {
			return approved, err
		}
		renewed := now
		if renewed.Handle = s.Handle; dwell > 0 && now.Target.Bounds == s.Finding.Target.Bounds && s.compare(renewed) == nil {
			s.Handle, s.Enclosing = now.Handle, now.Enclosing
			approved.Target = s.control()
			return approved, nil
		}
	}
	return approved, nil
}
