package agentdesktop

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"guard/action"
	"guard/screenstate"
)

// ClipboardText returns nil if the clipboard holds no text.
func (d *Desktop) ClipboardText(ctx context.Context) (*string, error) {
	var held struct{ Text *string }
	err := d.program.query(ctx, reader{}.command("clipboard-get"), &held)
	return held.Text, err
}

// ClipboardSurvives is true if the clipboard is empty, or holds only text and that was saved.
func (d *Desktop) ClipboardSurvives(ctx context.Context, textSaved bool) bool {
	held, _, err := d.clipboardOtherwise(ctx)
	return err == nil && (held.Found != nil && !*held.Found || textSaved && held.Text != nil)
}

type clipboardReply struct {
	Found *bool
	Text  *string
	whole json.RawMessage
}

// clipboardOtherwise reads the clipboard in its richest form.
func (d *Desktop) clipboardOtherwise(ctx context.Context) (held clipboardReply, picture []byte, err error) {
	// The program can report a picture only by writing it out.
	dir, err := os.MkdirTemp("", "guard-clipboard-")
	if err != nil {
		return held, nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "held.png")
	if err := d.program.query(ctx, reader{}.command("clipboard-get", "format", "auto", "out", path), &held.whole); err != nil {
		return held, nil, err
	}
	picture, _ = os.ReadFile(path) // there is one only for a picture
	err = json.Unmarshal(held.whole, &held)
	held.whole = bytes.ReplaceAll(held.whole, []byte(dir), nil)
	return held, picture, err
}

func (s *scene) requireClipboard(ctx context.Context, judged string) error {
	held, err := s.desktop.ClipboardText(ctx)
	if err == nil && (held == nil || *held != judged) {
		return &screenstate.Change{Reason: action.TargetChanged, What: "the clipboard no longer holds the text that was judged"}
	}
	return err
}
