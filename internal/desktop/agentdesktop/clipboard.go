package agentdesktop

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"guard/action"
	"guard/internal/desktop"
	"guard/risk"
)

// ClipboardText returns nil if the clipboard holds no text.
func (d *Desktop) ClipboardText(ctx context.Context) (*string, error) {
	var held struct{ Text *string }
	err := d.program.query(ctx, reader{}.command("clipboard-get"), &held)
	return held.Text, err
}

// ClipboardSurvives is true if the clipboard is empty, or holds only text and that was saved.
func (d *Desktop) ClipboardSurvives(ctx context.Context, textSaved bool) bool {
	held, err := d.richestClipboard(ctx)
	return err == nil && (!held.Found || textSaved && held.Text != nil)
}

type clipboardReply struct {
	Found bool
	Text  *string
	// other is the picture or, without one, the reply itself.
	other []byte
}

// richestClipboard reads the clipboard in its richest form.
func (d *Desktop) richestClipboard(ctx context.Context) (held clipboardReply, err error) {
	// The program can report a picture only by writing it out.
	dir, err := os.MkdirTemp("", "guard-clipboard-")
	if err != nil {
		return held, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "held.png")
	var data json.RawMessage
	if err := d.program.query(ctx, reader{}.command("clipboard-get", "format", "auto", "out", path), &data); err != nil {
		return held, err
	}
	held.Found = true                 // the program says only when it is not
	held.other, _ = os.ReadFile(path) // there is one only for a picture
	if len(held.other) == 0 {
		held.other = bytes.ReplaceAll(data, []byte(dir), nil)
	}
	err = json.Unmarshal(data, &held)
	return held, err
}

func (s *scene) requireClipboard(ctx context.Context, judged string) error {
	held, err := s.desktop.ClipboardText(ctx)
	if err == nil && (held == nil || *held != judged) {
		return changed(action.TargetChanged, "the clipboard no longer holds the text that was judged")
	}
	return err
}

// The program tells of no change to the clipboard, so what a step copied is known by reading before and after it.

// copyPatience is how long an application has to fill the clipboard.
const copyPatience = 500 * time.Millisecond

func (d *Desktop) known() desktop.Known {
	return desktop.Known(filepath.Join(d.stateDir, "agent-desktop.clipboards"))
}

// clipboardState is what the clipboard held at one moment. Its sum is zero if it is empty or cannot be read.
type clipboardState struct {
	sum     desktop.Sum
	foreign bool
}

func (d *Desktop) stateOf(content string) clipboardState {
	if content == "" {
		return clipboardState{}
	}
	sum := sha256.Sum256([]byte(content))
	return clipboardState{sum, !d.known().Holds(sum)}
}

// IsNew reports whether an agent would have to ask to read that text from the clipboard.
func (d *Desktop) IsNew(text string) bool { return d.stateOf(text).foreign }

// clipboardNow goes by the clipboard's text or, without any, by whatever else it holds.
func (d *Desktop) clipboardNow(ctx context.Context) clipboardState {
	if text, err := d.ClipboardText(ctx); err == nil && text != nil && *text != "" {
		return d.stateOf(*text)
	}
	switch held, err := d.richestClipboard(ctx); {
	case err != nil:
		return clipboardState{foreign: true}
	case !held.Found:
		return clipboardState{}
	case held.Text != nil:
		return d.stateOf(*held.Text)
	default:
		return d.stateOf(string(held.other))
	}
}

func (s *scene) readsClipboard() bool {
	return s.action.Verb == action.ReadClipboard || s.mayPaste(s.found)
}

// mayPaste allows for the steps that press a control, though their operation does not say which.
func (s *scene) mayPaste(seen finding) bool {
	pastes := func(a action.Action, t action.Target) bool {
		return slices.Contains(risk.ReadsClipboards(a, t), action.Copied)
	}
	isPaste := func(item action.Control) bool {
		return pastes(action.Action{Op: action.Click}, action.Target{Control: item, App: seen.target.App})
	}
	mayChoose := s.action.Op != action.Key || slices.Contains([]string{"Return", "KP_Enter", "space"}, s.action.Chord.Key)
	switch name := s.invocation.Command.Name; {
	case s.invocation.File != "":
		return false
	case pastes(s.action, seen.target):
		return true
	case name == "triple-click":
		return pastes(action.Action{Op: action.Click}, seen.target)
	case name == "select":
		return isPaste(action.Control{Role: "menu item", Name: s.action.Text})
	case seen.target.Blind == menuTakesKey && mayChoose:
		for item := range seen.tree.all {
			if isPaste(item.control(seen.target.App)) {
				return true
			}
		}
	}
	return false
}

// runWatchingClipboard lets through only the content that was judged, and notes what the step put on the clipboard.
func (s *scene) runWatchingClipboard(ctx context.Context, approved bool, commit func() error) (action.Delivery, error) {
	d, slot := s.desktop, string(action.Copied)
	differs := func(now clipboardState) bool { return now.foreign && now != s.clipboard }
	if s.readsClipboard() && differs(d.clipboardNow(ctx)) {
		return action.NotDelivered, desktop.ErrClipboardChanged
	}
	var before clipboardState
	clipboard, fills := risk.FillsClipboard(s.action, s.found.target)
	copies := fills && clipboard == action.Copied
	if copies {
		before = d.clipboardNow(ctx)
	}
	delivery, err := s.run(ctx, commit)
	switch {
	case err != nil, s.invocation.GivesBack:
	case s.action.Verb == action.ReadClipboard && differs(s.handedOver(ctx)):
		_ = os.Remove(s.invocation.Command.Flags["out"]) // only a picture is written there
		return action.NotDelivered, desktop.ErrClipboardChanged
	case s.clipboard.foreign && s.clipboard.sum != desktop.Sum{}:
		d.known().Allowed(slot, s.clipboard.sum)
	case s.action.Op == action.Command && s.invocation.Command.Name == "clipboard-set" && s.action.Text != "":
		d.known().Filled(slot, sha256.Sum256([]byte(s.action.Text)))
	case copies && before != clipboardState{foreign: true}:
		s.noteCopied(ctx, before, approved)
	}
	return delivery, err
}

// handedOver is what the last reply holds.
func (s *scene) handedOver(ctx context.Context) clipboardState {
	if text := s.desktop.lastReply.Text(); text != nil {
		return s.desktop.stateOf(*text)
	}
	return s.desktop.clipboardNow(ctx)
}

// noteCopied waits for what the step copies, and records it as readable by the agent.
func (s *scene) noteCopied(ctx context.Context, before clipboardState, approved bool) {
	note := s.desktop.known().Filled
	if approved {
		note = s.desktop.known().Allowed
	}
	giveUp := time.Now().Add(copyPatience)
	for ; ctx.Err() == nil && time.Now().Before(giveUp); time.Sleep(pollInterval) {
		if now := s.desktop.clipboardNow(ctx); now.sum != before.sum && now.sum != (desktop.Sum{}) {
			note(string(action.Copied), now.sum)
			return
		}
	}
}
