package gate

import (
	"context"
	"slices"
	"unicode/utf8"

	"guard/action"
	"guard/policy"
)

// typist is a Scene that can carry on typing where Send left off.
type typist interface {
	TypeMore(ctx context.Context, text string, commit func() error) (action.Delivery, error)
}

// DoLive is Do for guard's X11 relay, whose clients give a gesture bit by bit.
// Ordinary typing flows through as one step; anything that asks is awaited
// whole, so that the person answers once and for all of it.
func (g *Gate) DoLive(ctx context.Context, beginning action.Action, rest Live) ([]action.Outcome, error) {
	queue, err := g.admit([]action.Action{beginning})
	if err != nil {
		return nil, err
	}
	queue[len(queue)-1].live = rest
	return g.run(ctx, queue)
}

// streams is true where any further characters would be judged as the first were.
func (s *step) streams() bool {
	_, canContinue := s.scene.(typist)
	t := s.target()
	return s.live != nil && s.Op == action.Type && canContinue && s.decision.Effect == policy.Send &&
		s.verdict.Ordinary() && !s.names() && (t.Editable || t.Role == "terminal" && t.Line == nil)
}

// names is true of typing that renames a file as it goes, where each character changes what was judged.
func (s *step) names() bool {
	return slices.ContainsFunc(s.files, func(f action.File) bool { return f.Use == action.Placed })
}

func (s *step) needsWhole(execute bool) bool {
	if s.live == nil {
		return false
	}
	return s.decision.Effect == policy.Prompt || s.Op == action.Type && (!execute || !s.streams())
}

func (g *Gate) keepTyping(ctx context.Context, s *step) error {
	for text := s.Text; ; {
		s.result.Characters += utf8.RuneCountInString(text)
		if text = s.live.More(ctx); text == "" {
			return context.Cause(ctx)
		}
		// A control character is a key, which is judged apart.
		more := action.Action{Op: action.Type, Text: text}
		if steps := more.Steps(); more.Validate() != nil || len(steps) != 1 || steps[0] != more {
			return action.ErrInvalid
		}
		delivery, err := s.scene.(typist).TypeMore(ctx, text, func() error { return g.commit(ctx, s) })
		if err != nil {
			s.result.Delivery = action.DeliveryUncertain
			return err
		}
		if delivery != action.DeliveredVerified {
			s.result.Delivery = delivery
		}
	}
}
