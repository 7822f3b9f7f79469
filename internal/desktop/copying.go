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

// clipboardUse is what a step of the pointer or the keyboard has to do with the clipboards.
type clipboardUse struct {
	// reads are those that it may paste.
	reads []clipboardState
	// fills, if not empty, is the one that it is meant to fill.
	fills action.Clipboard
}

func (s *scene) lookAtClipboards(ctx context.Context) error {
	s.clipboards = clipboardUse{}
	t := s.Target()
	for _, clipboard := range risk.ReadsClipboards(s.action, t) {
		held, err := s.desktop.clipboardNow(ctx, clipboard)
		if err != nil {
			return err
		}
		s.clipboards.reads = append(s.clipboards.reads, held)
	}
	if _, fills := risk.FillsClipboard(s.action, t); fills {
		t.Files = slices.Clone(t.Files)
		known := places.New(store.Paths{}).Survey()
		for i, file := range t.Files {
			t.Files[i].Secret = file.Path != "" && known.Secret(file.Path)
		}
		if clipboard, fills := risk.FillsClipboard(s.action, t); fills {
			s.clipboards.fills = clipboard
		}
	}
	return nil
}

// describe adds the evidence to a target.
func (c clipboardUse) describe(t action.Target) action.Target {
	t.ForeignClipboard = slices.ContainsFunc(c.reads, func(h clipboardState) bool { return h.foreign })
	t.Control, t.Reaches = risk.WithoutClipboard(t.Control, t), slices.Clone(t.Reaches)
	for i, reached := range t.Reaches {
		t.Reaches[i] = risk.WithoutClipboard(reached, t)
	}
	return t
}

// sender sends a step, with commit as its last word.
type sender func(commit func() error) (action.Delivery, error)

// sendWithClipboards sends a step. It pastes only what was judged, and notes what it copied.
func (s *scene) sendWithClipboards(ctx context.Context, approved bool, commit func() error, send sender) (action.Delivery, error) {
	switch c := s.clipboards; {
	case len(c.reads) > 0:
		return s.paste(ctx, commit, send)
	// A program behind a relay needs a step of its own to take a clipboard, and so would wait for this one to end.
	case c.fills == "", ProgramName(s.Window.PID) == ProgramName(os.Getpid()):
		return send(commit)
	}
	watch, err := s.desktop.display.Watch(s.clipboards.fills)
	if err != nil {
		return action.NotDelivered, err
	}
	defer watch.Close()
	delivery, err := send(func() error {
		watch.Forget()
		return commit()
	})
	if err == nil {
		s.noteCopied(ctx, watch, approved)
	}
	return delivery, err
}

func (s *scene) paste(ctx context.Context, commit func() error, send sender) (action.Delivery, error) {
	var watches []ClipboardWatch
	for _, judged := range s.clipboards.reads {
		watch, err := s.desktop.checkClipboard(ctx, judged)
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
		for _, judged := range s.clipboards.reads {
			s.desktop.noteAllowed(judged)
		}
	}
	return delivery, err
}

// noteCopied notes a clipboard as the agent's if the step's own program took it, with no person at work meanwhile.
func (s *scene) noteCopied(ctx context.Context, watch ClipboardWatch, approved bool) {
	// A browser answers a ping before its page has heard of the key.
	patience := SettleTime
	if s.clipboards.fills == action.Copied && risk.Browser.Has(s.Finding.Target.App) {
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
	note(string(s.clipboards.fills), sha256.Sum256(content))
}
