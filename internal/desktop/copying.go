package desktop

import (
	"context"
	"crypto/sha256"
	"os"
	"slices"
	"time"

	"guard/action"
	"guard/internal/desktop/x11"
	"guard/internal/places"
	"guard/internal/store"
	"guard/risk"
)

// carriage is what a step of the pointer or the keyboard has to do with the clipboards.
type carriage struct {
	// reads are those that it may paste.
	reads []holding
	// fills, if not empty, is the one that it is meant to fill.
	fills action.Clipboard
	address
}

// lookAtCarriage takes the target as the gate will have it.
func (s *scene) lookAtCarriage(ctx context.Context, t action.Target) error {
	for _, clipboard := range risk.Reads(s.action, t) {
		held, err := s.desktop.holdingNow(ctx, clipboard)
		if err != nil {
			return err
		}
		s.carriage.reads = append(s.carriage.reads, held)
	}
	if _, fills := risk.Fills(s.action, t); fills {
		t.Files = slices.Clone(t.Files)
		for i, file := range t.Files {
			t.Files[i].Secret = file.Path != "" && places.New(store.Paths{}).Secret(file.Path)
		}
		if clipboard, fills := risk.Fills(s.action, t); fills {
			s.carriage.fills = clipboard
		}
	}
	s.lookAtAddress(ctx, t)
	return nil
}

// describe adds the evidence to a target.
func (c carriage) describe(t action.Target) action.Target {
	t.ForeignClipboard = slices.ContainsFunc(c.reads, func(h holding) bool { return h.foreign })
	if t.HoldsPasted = c.holdsPasted; t.HoldsPasted && !t.Editable && t.Role != "push button" && !t.InDialog {
		t.Name, t.Description, t.Hidden, t.Row, t.Selection = "a suggested address", "", "", nil, nil // it repeats the pasted text
	}
	t.Control, t.Reaches = risk.WithoutClipboard(t.Control, t), slices.Clone(t.Reaches)
	for i, reached := range t.Reaches {
		t.Reaches[i] = risk.WithoutClipboard(reached, t)
	}
	return t
}

// carry sends a step. It pastes only what was judged, and notes what it copied.
func (s *scene) carry(ctx context.Context, approved bool, commit func() error, send func(commit func() error) (action.Delivery, error)) (action.Delivery, error) {
	d, c := s.desktop, s.carriage
	watched := c.fills
	if len(c.reads) > 0 {
		watched = c.reads[0].clipboard
	}
	if watched == "" {
		return send(commit)
	}
	for _, judged := range c.reads {
		if err := d.confirm(ctx, judged); err != nil {
			return action.NotDelivered, err
		}
	}
	watch, err := d.display.Watch(string(watched))
	if err != nil {
		return action.NotDelivered, err
	}
	defer watch.Close()
	delivery, err := send(func() error {
		if watch.Changed() && len(c.reads) > 0 {
			return ErrClipboardChanged
		}
		watch.Forget()
		return commit()
	})
	if err != nil {
		return delivery, err
	}
	for _, judged := range c.reads {
		d.release(judged)
	}
	// A program behind a relay needs a step of its own to take a clipboard, and so waits for this one to end.
	if len(c.reads) == 0 && ProgramName(s.window.PID) != ProgramName(os.Getpid()) {
		s.claim(ctx, watch, approved)
	}
	return delivery, nil
}

// claim notes a clipboard as the agent's if the step's own program took it, with no person at work meanwhile.
func (s *scene) claim(ctx context.Context, watch *x11.Watch, approved bool) {
	// A browser answers a ping before its page has heard of the key.
	patience := settleTime
	if s.carriage.fills == action.Copied && risk.IsBrowser(s.Finding.Target.App) {
		patience = 1500 * time.Millisecond
	}
	taker := watch.AwaitTaker(ctx, 2*pollInterval)
	if taker == 0 && s.awaitApplication(ctx) == nil {
		taker = watch.AwaitTaker(ctx, patience)
	}
	if taker == 0 || taker != s.window.PID && taker != s.receiver().PID {
		return
	}
	if s.action.Op.Points() {
		_ = s.awaitApplication(ctx) // a selection grows until the last click or move has been handled
	}
	content, err := watch.Substance(ctx)
	if err != nil || len(content) == 0 || s.desktop.seat.CheckUntouched() != nil {
		return
	}
	note := s.desktop.Known().Filled
	if approved {
		note = s.desktop.Known().Allowed
	}
	note(string(s.carriage.fills), sha256.Sum256(content))
}
