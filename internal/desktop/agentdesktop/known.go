package agentdesktop

import (
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"time"

	"guard/action"
	"guard/internal/desktop"
	"guard/risk"
)

// The program tells of no change to the clipboard, so what a step copied is known by reading before and after it.

// copyPatience is how long an application has to fill the clipboard.
const copyPatience = 500 * time.Millisecond

func (d *Desktop) known() desktop.Known {
	return desktop.Known(filepath.Join(d.stateDir, "agent-desktop.clipboards"))
}

// holding is what the clipboard held at one moment. Its sum is zero if it is empty or cannot be read.
type holding struct {
	sum     desktop.Sum
	foreign bool
}

func (d *Desktop) holdingOf(content []byte) holding {
	if len(content) == 0 {
		return holding{}
	}
	sum := sha256.Sum256(content)
	return holding{sum, !d.known().Holds(sum)}
}

// IsNew reports whether an agent would have to ask to read that text from the clipboard.
func (d *Desktop) IsNew(text string) bool { return d.holdingOf([]byte(text)).foreign }

func (d *Desktop) holdingNow(ctx context.Context) holding {
	content, err := d.clipboardContent(ctx)
	if err != nil {
		return holding{foreign: true}
	}
	return d.holdingOf(content)
}

// clipboardContent is the clipboard's text or, without any, whatever else it holds.
func (d *Desktop) clipboardContent(ctx context.Context) ([]byte, error) {
	if text, err := d.ClipboardText(ctx); err == nil && text != nil && *text != "" {
		return []byte(*text), nil
	}
	held, picture, err := d.clipboardOtherwise(ctx)
	switch {
	case err != nil, held.Found != nil && !*held.Found:
		return nil, err
	case held.Text != nil:
		return []byte(*held.Text), nil
	case len(picture) > 0:
		return picture, nil
	default:
		return held.whole, nil
	}
}

func (s *scene) reads() bool { return s.action.Verb == action.ReadClipboard || s.mayPaste(s.sight) }

// mayPaste allows for the steps that press a control, though their operation does not say which.
func (s *scene) mayPaste(seen sight) bool {
	pastes := func(a action.Action, t action.Target) bool {
		return slices.Contains(risk.ReadsClipboards(a, t), action.Copied)
	}
	isPaste := func(item action.Control) bool {
		return pastes(action.Action{Op: action.Click}, action.Target{Control: item, App: seen.target.App})
	}
	switch name := s.order.Command.Name; {
	case s.order.File != "":
		return false
	case pastes(s.action, seen.target):
		return true
	case name == "triple-click":
		return pastes(action.Action{Op: action.Click}, seen.target)
	case name == "select":
		return isPaste(action.Control{Role: "menu item", Name: s.action.Text})
	case seen.target.Blind == menuTakesKey && (s.action.Op != action.Key || slices.Contains([]string{"Return", "KP_Enter", "space"}, s.action.Chord.Key)):
		for item := range seen.tree.all {
			if isPaste(item.control(seen.target.App)) {
				return true
			}
		}
	}
	return false
}

// carry runs a step's command. It lets through only the content that was judged, and notes what the step put on the clipboard.
func (s *scene) carry(ctx context.Context, approved bool, run func() (action.Delivery, error)) (action.Delivery, error) {
	d, slot := s.desktop, string(action.Copied)
	differs := func(now holding) bool { return now.foreign && now != s.held }
	if s.reads() && differs(d.holdingNow(ctx)) {
		return action.NotDelivered, desktop.ErrClipboardChanged
	}
	var before holding
	clipboard, fills := risk.FillsClipboard(s.action, s.sight.target)
	if fills = fills && clipboard == action.Copied; fills {
		before = d.holdingNow(ctx)
	}
	delivery, err := run()
	switch {
	case err != nil, s.order.GivesBack:
	case s.action.Verb == action.ReadClipboard && differs(s.handedOver(ctx)):
		_ = os.Remove(s.order.Command.Flags["out"]) // only a picture is written there
		return action.NotDelivered, desktop.ErrClipboardChanged
	case s.held.foreign && s.held.sum != desktop.Sum{}:
		d.known().Allowed(slot, s.held.sum)
	case s.action.Op == action.Command && s.order.Command.Name == "clipboard-set" && s.action.Text != "":
		d.known().Filled(slot, sha256.Sum256([]byte(s.action.Text)))
	case fills && before != holding{foreign: true}:
		s.claim(ctx, before, approved)
	}
	return delivery, err
}

// handedOver is what the last reply holds.
func (s *scene) handedOver(ctx context.Context) holding {
	var held struct{ Text *string }
	if Decode(s.desktop.sent, &held) == nil && held.Text != nil {
		return s.desktop.holdingOf([]byte(*held.Text))
	}
	return s.desktop.holdingNow(ctx)
}

func (s *scene) claim(ctx context.Context, before holding, approved bool) {
	note := s.desktop.known().Filled
	if approved {
		note = s.desktop.known().Allowed
	}
	for giveUp := time.Now().Add(copyPatience); ctx.Err() == nil && time.Now().Before(giveUp); time.Sleep(pollInterval) {
		if now := s.desktop.holdingNow(ctx); now.sum != before.sum && now.sum != (desktop.Sum{}) {
			note(string(action.Copied), now.sum)
			return
		}
	}
}
