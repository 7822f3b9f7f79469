package gnome

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"guard/action"
	"guard/internal/desktop"
)

const (
	// ownerPatience bounds the program that holds a clipboard.
	ownerPatience = 3 * time.Second
	maxContent    = 16 << 20
)

// textForms are the names of desktop.PlainText, best first.
var textForms = []string{"text/plain;charset=utf-8", "UTF8_STRING", "text/plain"}

// holding is a clipboard at one moment.
type holding struct {
	// Count is how often it has changed hands, and Takers the last processes to take it; 0 for one that cannot be told.
	Count  int
	Takers []int
	Forms  []string
}

// watch implements desktop.ClipboardWatch.
type watch struct {
	display *Display
	name    action.Clipboard
	// inX11 is set once guard has met an X11 program, which sees another's copy before Mutter does.
	inX11 desktop.ClipboardWatch
	// began is the Count at the start.
	began int
}

// Watch begins to watch a clipboard.
func (d *Display) Watch(name action.Clipboard) (desktop.ClipboardWatch, error) {
	if name != action.Copied && name != action.Selected {
		return nil, action.Invalid("GNOME has no clipboard %.40q", name)
	}
	w := &watch{display: d, name: name}
	now, err := w.now()
	if x := d.xwayland.current(); err == nil && x != nil {
		w.inX11, _ = x.Watch(name) // Xwayland may have ended
	}
	w.began = now.Count
	return w, err
}

// PlanCopy has the Shell hold the text.
func (d *Display) PlanCopy(text string) (func() error, error) {
	if strings.ContainsRune(text, 0) {
		return nil, action.Invalid("GNOME's clipboard would cut a text short at a null character")
	}
	return func() error { return d.call("copy", args{"text": text}, nil) }, nil
}

func (w *watch) now() (h holding, err error) {
	err = w.display.call("clipboard", args{"name": w.name}, &h)
	return h, err
}

// unheard reports that an X11 program holds the clipboard, and has not told Mutter what it has. Other X11 programs can still paste that.
func (w *watch) unheard(h holding) bool {
	if w.inX11 == nil || len(h.Forms) > 0 && len(h.Takers) > 0 && h.Takers[len(h.Takers)-1] == anX11Program {
		return false
	}
	pid, held, _ := w.inX11.Owner() // Xwayland may have ended
	return held && pid != w.display.shell
}

func (w *watch) Owner() (pid int, held bool, err error) {
	h, err := w.now()
	if err == nil && w.unheard(h) {
		return w.inX11.Owner()
	}
	if len(h.Takers) > 0 {
		pid = w.process(h.Takers[len(h.Takers)-1])
	}
	return pid, len(h.Forms) > 0, err
}

// process names a taker, or gives 0. Of X11's programs only the one that holds the clipboard now can be named.
func (w *watch) process(taker int) int {
	if taker != anX11Program {
		return max(taker, 0)
	}
	x, err := w.display.x11()
	if err != nil {
		return 0
	}
	there, err := x.Watch(w.name)
	if err != nil {
		return 0
	}
	defer there.Close()
	pid, _, _ := there.Owner()
	return pid
}

func (w *watch) Read(ctx context.Context, form string) (desktop.Content, error) {
	h, err := w.now()
	wanted := []string{form}
	if form == desktop.PlainText {
		wanted = textForms
	}
	i := slices.IndexFunc(wanted, func(name string) bool { return slices.Contains(h.Forms, name) })
	if err != nil || i < 0 {
		return desktop.Content{}, err
	}
	content := desktop.Content{Type: wanted[i], Bits: 8}
	with := args{"name": w.name, "form": content.Type, "limit": maxContent + 1, "patience": ownerPatience.Milliseconds()}
	switch err := w.display.callWithin(ctx, "readClipboard", with, &content.Data); {
	case err != nil:
		return desktop.Content{}, fmt.Errorf("%w: %w", desktop.ErrUnreadable, err)
	case len(content.Data) > maxContent:
		return desktop.Content{}, fmt.Errorf("%w: it holds more than %d MB", desktop.ErrUnreadable, maxContent>>20)
	case len(content.Data) == 0 && form != desktop.PlainText:
		return desktop.Content{}, desktop.ErrWithheld
	}
	return content, nil
}

func (w *watch) Substance(ctx context.Context) ([]byte, error) {
	h, err := w.now()
	if err != nil {
		return nil, err
	}
	if w.unheard(h) {
		return nil, fmt.Errorf("%w: the program that holds it has not answered GNOME", desktop.ErrUnreadable)
	}
	// X11's programs list these among their forms.
	forms := slices.DeleteFunc(h.Forms, func(form string) bool {
		return slices.Contains([]string{"TARGETS", "TIMESTAMP", "MULTIPLE", "SAVE_TARGETS", "DELETE"}, form)
	})
	for _, form := range append([]string{desktop.PlainText}, forms...) {
		if content, err := w.Read(ctx, form); err != nil || len(content.Data) > 0 {
			return content.Data, err
		}
	}
	return nil, nil
}

func (w *watch) Changed() bool {
	h, err := w.now()
	return err != nil || h.Count != w.began || w.inX11 != nil && w.inX11.Changed()
}

func (w *watch) Forget() {
	if h, err := w.now(); err == nil {
		w.began = h.Count
	}
	if w.inX11 != nil {
		w.inX11.Forget()
	}
}

// AwaitTaker passes over a program's giving a clipboard up just before it takes it again.
func (w *watch) AwaitTaker(ctx context.Context, patience time.Duration) (pid int) {
	_, _ = desktop.Poll(ctx, patience, pollInterval/2, func() (bool, error) {
		h, err := w.now()
		since := h.Count - w.began
		if err != nil || since < 0 || since > len(h.Takers) {
			return true, err
		}
		takers := slices.DeleteFunc(h.Takers[len(h.Takers)-since:], func(taker int) bool { return taker == nobody })
		if len(takers) > 0 {
			pid = w.process(takers[0])
		}
		return len(takers) > 0, nil
	})
	return pid
}

// These stand for a taker: of a clipboard that was given up, and one that only Xwayland knows.
const nobody, anX11Program = -1, -2

func (w *watch) Close() {
	if w.inX11 != nil {
		w.inX11.Close()
	}
}
