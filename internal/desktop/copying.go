package desktop

import (
	"context"
	"crypto/sha256"
	"os"
	"slices"
	"time"

	"guard/action"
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

func (s *scene) lookAtCarriage(ctx context.Context) error {
	s.carriage = carriage{}
	t := s.Target()
	for _, clipboard := range risk.ReadsClipboards(s.action, t) {
		held, err := s.desktop.holdingNow(ctx, clipboard)
		if err != nil {
			return err
		}
		s.carriage.reads = append(s.carriage.reads, held)
	}
	if _, fills := risk.FillsClipboard(s.action, t); fills {
		t.Files = slices.Clone(t.Files)
		known := places.New(store.Paths{}).Survey()
		for i, file := range t.Files {
			t.Files[i].Secret = file.Path != "" && known.Secret(file.Path)
		}
		if clipboard, fills := risk.FillsClipboard(s.action, t); fills {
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

// sending sends a step, with commit as its last word.
type sending func(commit func() error) (action.Delivery, error)

// carry sends a step. It pastes only what was judged, and notes what it copied.
func (s *scene) carry(ctx context.Context, approved bool, commit func() error, send sending) (action.Delivery, error) {
	switch c := s.carriage; {
	case len(c.reads) > 0:
		return s.paste(ctx, commit, send)
	// A program behind a relay needs a step of its own to take a clipboard, and so would wait for this one to end.
	case c.fills == "", ProgramName(s.Window.PID) == ProgramName(os.Getpid()):
		return send(commit)
	}
	watch, err := s.desktop.display.Watch(s.carriage.fills)
	if err != nil {
		return action.NotDelivered, err
	}
	defer watch.Close()
	delivery, err := send(func() error {
		watch.Forget()
		return commit()
	})
	if err == nil {
		s.claim(ctx, watch, approved)
	}
	return delivery, err
}

func (s *scene) paste(ctx context.Context, commit func() error, send sending) (action.Delivery, error) {
	var watches []ClipboardWatch
	for _, judged := range s.carriage.reads {
		watch, err := s.desktop.confirm(ctx, judged)
		if err != nil {
			return action.NotDelivered, err
		}
		defer watch.Close()
		watches = append(watches, watch)
	}
	delivery, err := send(func() error {
		if slices.ContainsFunc(watches, ClipboardWatch.Changed) {
			return ErrClipboardChanged
		}
		return commit()
	})
	if err == nil {
		for _, judged := range s.carriage.reads {
			s.desktop.release(judged)
		}
	}
	return delivery, err
}

// claim notes a clipboard as the agent's if the step's own program took it, with no person at work meanwhile.
func (s *scene) claim(ctx context.Context, watch ClipboardWatch, approved bool) {
	// A browser answers a ping before its page has heard of the key.
	patience := SettleTime
	if s.carriage.fills == action.Copied && risk.IsBrowser(s.Finding.Target.App) {
		patience = 1500 * time.Millisecond
	}
	taker := watch.AwaitTaker(ctx, 2*pollInterval)
	if taker == 0 && s.desktop.keyboard.AwaitHandled(ctx, s.Window) == nil {
		taker = watch.AwaitTaker(ctx, patience)
	}
	if taker == 0 || taker != s.Window.PID && taker != s.receiver().PID {
		return
	}
	if s.action.Op.Points() {
		_ = s.desktop.keyboard.AwaitHandled(ctx, s.Window) // a selection grows until the last click or move has been handled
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
