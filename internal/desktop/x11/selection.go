package x11

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/internal/desktop"
)

const (
	// ownerPatience bounds each silence of the program that holds a selection.
	ownerPatience = 3 * time.Second
	maxContent    = 64 << 20
	// transferProperty is where an owner is asked to put its data.
	transferProperty = "_GUARD_TRANSFER"
	utf8Text         = "UTF8_STRING"
)

// selectionData is a selection in one of its forms. Type is 0 if the owner has none in that form.
type selectionData struct {
	Type   uint32
	Format byte
	Data   []byte
}

// selectionWatch reads one selection, and knows whether that has changed hands since it began.
type selectionWatch struct {
	display             *Display
	selection, transfer xproto.Atom
	window              xproto.Window
	changeEvent         byte
	woken               chan struct{}

	mutex sync.Mutex
	// takers are the windows that have taken the selection, in order; 0 where it was given up.
	takers []xproto.Window
	// answer is set once the owner has replied, and written when it has written since the last read.
	answer  *xproto.Atom
	written bool
}

// Watch begins to watch a selection, such as "CLIPBOARD". Close it when done.
func (d *Display) Watch(selection action.Clipboard) (desktop.ClipboardWatch, error) {
	const name, queryVersion, selectSelectionInput, everyChange = "XFIXES", 0, 2, 7
	fixes, err := xproto.QueryExtension(d.conn, uint16(len(name)), name).Reply()
	if err != nil || !fixes.Present {
		return nil, cmp.Or(err, errors.New("the X server cannot tell who fills the clipboard: it has no XFIXES extension"))
	}
	w := &selectionWatch{
		display: d, selection: d.atom(string(selection)), transfer: d.atom(transferProperty),
		changeEvent: fixes.FirstEvent, woken: make(chan struct{}, 1),
	}
	if w.window, err = xproto.NewWindowId(d.conn); err != nil {
		return nil, err
	}
	if _, err := ask(d.conn, encode(fixes.MajorOpcode, queryVersion, 8, 1, 0)).Reply(); err != nil {
		return nil, err
	}
	d.watches.Store(w, nil)
	err = xproto.CreateWindowChecked(d.conn, 0, w.window, d.hidden, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0,
		xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange}).Check()
	if err == nil {
		err = d.play(script{encode(fixes.MajorOpcode, selectSelectionInput, 12, uint32(w.window), uint32(w.selection), everyChange)})
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Close ends the watch.
func (w *selectionWatch) Close() {
	w.display.watches.Delete(w)
	_ = xproto.DestroyWindowChecked(w.display.conn, w.window).Check() // it fails only with the connection
}

func (w *selectionWatch) hear(event []byte) {
	word := func(offset int) uint32 { return xgb.Get32(event[offset:]) }
	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch kind := event[0]; {
	case kind == w.changeEvent && word(4) == uint32(w.window):
		w.takers = append(w.takers, xproto.Window(word(8)))
	case kind&^sentByClient == xproto.SelectionNotify && word(8) == uint32(w.window):
		w.answer = new(xproto.Atom(word(20)))
	case kind == xproto.PropertyNotify && word(4) == uint32(w.window) && event[16] == xproto.PropertyNewValue:
		w.written = true
	default:
		return
	}
	signal(w.woken)
}

// await calls done with the mutex held.
func (w *selectionWatch) await(ctx context.Context, patience time.Duration, done func() bool) error {
	for giveUp := time.After(patience); ; {
		w.mutex.Lock()
		finished := done()
		w.mutex.Unlock()
		if finished {
			return nil
		}
		select {
		case <-w.woken:
		case <-giveUp:
			return fmt.Errorf("%w: the program that holds it has not answered for %v", desktop.ErrUnreadable, patience)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Changed reports whether the selection has been taken or given up since the watch began. It works under a server grab.
func (w *selectionWatch) Changed() bool {
	_, err := xproto.GetInputFocus(w.display.conn).Reply() // every earlier event comes before the reply
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return err != nil || len(w.takers) > 0
}

// Forget starts the watch afresh. It works under a server grab.
func (w *selectionWatch) Forget() {
	w.Changed() // for the events that are on their way
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.takers = nil
}

// AwaitTaker gives the process that was the first to take the selection; 0 if none does in time.
func (w *selectionWatch) AwaitTaker(ctx context.Context, patience time.Duration) (pid int) {
	var taker xproto.Window
	if w.await(ctx, patience, func() bool { taker = cmp.Or(w.takers...); return taker != 0 }) != nil {
		return 0
	}
	return w.display.askProcess(taker)()
}

// Owner is the process that holds the selection; held is false if none does.
func (w *selectionWatch) Owner() (pid int, held bool, err error) {
	reply, err := xproto.GetSelectionOwner(w.display.conn, w.selection).Reply()
	if err != nil || reply.Owner == 0 {
		return 0, false, err
	}
	return w.display.askProcess(reply.Owner)(), true, nil
}

func (w *selectionWatch) Read(ctx context.Context, form string) (desktop.Content, error) {
	read, err := w.convert(ctx, uint32(w.display.atom(cmp.Or(form, utf8Text))))
	if err != nil || read.Type == 0 {
		return desktop.Content{}, err
	}
	kind, err := xproto.GetAtomName(w.display.conn, xproto.Atom(read.Type)).Reply()
	if err != nil {
		return desktop.Content{}, err
	}
	return desktop.Content{Type: kind.Name, Bits: read.Format, Data: read.Data}, nil
}

var formsWithoutData = []string{
	"TARGETS", "TIMESTAMP", "MULTIPLE", "SAVE_TARGETS", "DELETE", "INSERT_SELECTION", "INSERT_PROPERTY", utf8Text,
}

// Substance reads the selection's text or, without any, the first form that holds something.
func (w *selectionWatch) Substance(ctx context.Context) ([]byte, error) {
	text, err := w.convert(ctx, uint32(w.display.atom(utf8Text)))
	if err != nil || len(text.Data) > 0 {
		return text.Data, err
	}
	forms, err := w.convert(ctx, uint32(w.display.atom("TARGETS")))
	for _, form := range numbers(forms.Data) {
		isForm := func(name string) bool { return uint32(w.display.atom(name)) == form }
		if form == 0 || slices.ContainsFunc(formsWithoutData, isForm) {
			continue
		}
		if content, err := w.convert(ctx, form); err != nil || len(content.Data) > 0 {
			return content.Data, err
		}
	}
	return nil, err
}

// convert asks the owner for the selection in one form, which is an atom.
func (w *selectionWatch) convert(ctx context.Context, form uint32) (selectionData, error) {
	d := w.display
	w.mutex.Lock()
	w.answer = nil
	w.mutex.Unlock()
	request := xproto.ConvertSelectionChecked(d.conn, w.window, w.selection, xproto.Atom(form), w.transfer, xproto.TimeCurrentTime)
	if err := request.Check(); err != nil {
		return selectionData{}, err
	}
	var declined bool
	answered := func() bool {
		declined, w.written = w.answer != nil && *w.answer == 0, false
		return w.answer != nil
	}
	if err := w.await(ctx, ownerPatience, answered); err != nil || declined {
		return selectionData{}, err
	}
	first, err := w.take()
	if err != nil || first.Type != uint32(d.atom("INCR")) {
		return first, err
	}
	nextPart := func() (written bool) {
		written, w.written = w.written, false
		return written
	}
	for whole := (selectionData{}); len(whole.Data) <= maxContent; {
		if err := w.await(ctx, ownerPatience, nextPart); err != nil {
			return selectionData{}, err
		}
		part, err := w.take()
		if err != nil || len(part.Data) == 0 {
			return whole, err
		}
		whole = selectionData{part.Type, part.Format, append(whole.Data, part.Data...)}
	}
	return selectionData{}, errTooLarge
}

var errTooLarge = fmt.Errorf("%w: it holds more than %d MiB", desktop.ErrUnreadable, maxContent>>20)

// take deletes what it reads, which asks for the next part.
func (w *selectionWatch) take() (selectionData, error) {
	reply, err := xproto.GetProperty(w.display.conn, true, w.window, w.transfer, xproto.GetPropertyTypeAny, 0, maxContent/4).Reply()
	if err != nil {
		return selectionData{}, err
	}
	if reply.BytesAfter > 0 {
		return selectionData{}, errTooLarge
	}
	return selectionData{uint32(reply.Type), reply.Format, reply.Value}, nil
}

// PlanCopy needs xclip, since X11 keeps no clipboard: some program has to stay and serve it.
func (d *Display) PlanCopy(text string) (func() error, error) {
	// Its output streams stay closed, or the caller would wait for the process that it leaves behind.
	server := exec.Command("xclip", "-selection", "clipboard", "-in")
	server.Stdin, server.Env = strings.NewReader(text), append(os.Environ(), d.Environment()...)
	return func() error {
		if err := server.Run(); err != nil {
			return fmt.Errorf("cannot set the clipboard with xclip: %w", err)
		}
		return nil
	}, server.Err
}
