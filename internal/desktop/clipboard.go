package desktop

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"guard/action"
	"guard/gate"
	"guard/internal/store"
	"guard/screenstate"
)

// ErrClipboardChanged refuses a step that was judged on other content than the clipboard's.
var ErrClipboardChanged = targetChanged("something else was copied after this was judged")

// Known is the record of this display's clipboards.
func (d *Desktop) Known() Known {
	return Known(d.state + ".clipboards")
}

// clipboardState is what one clipboard held at one moment.
type clipboardState struct {
	clipboard action.Clipboard
	// sum is zero if it is empty, the agent's own program holds it, or it cannot be read.
	sum     Sum
	foreign bool
}

func (d *Desktop) clipboardIn(ctx context.Context, watch ClipboardWatch, clipboard action.Clipboard) (clipboardState, error) {
	h := clipboardState{clipboard: clipboard}
	owner, held, err := watch.Owner()
	// This process holds a clipboard only for a client of its relay, which may be waiting for this very step.
	if err != nil || !held || owner == os.Getpid() {
		return h, err
	}
	content, err := watch.Substance(ctx)
	if errors.Is(err, ErrUnreadable) {
		h.foreign, err = true, nil
	} else if len(content) > 0 {
		h.sum = sha256.Sum256(content)
		h.foreign = !d.Known().Holds(h.sum)
	}
	return h, err
}

func (d *Desktop) clipboardNow(ctx context.Context, clipboard action.Clipboard) (clipboardState, error) {
	watch, err := d.display.Watch(clipboard)
	if err != nil {
		return clipboardState{}, err
	}
	defer watch.Close()
	return d.clipboardIn(ctx, watch, clipboard)
}

// checkClipboard refuses if the clipboard now holds something that is neither what was judged nor the agent's.
// Otherwise it gives a watch that has been on since before it looked.
func (d *Desktop) checkClipboard(ctx context.Context, judged clipboardState) (ClipboardWatch, error) {
	watch, err := d.display.Watch(judged.clipboard)
	if err != nil {
		return nil, err
	}
	now, err := d.clipboardIn(ctx, watch, judged.clipboard)
	if err == nil && now.foreign && (!judged.foreign || now.sum != judged.sum) {
		err = ErrClipboardChanged
	}
	if err != nil {
		watch.Close()
		return nil, err
	}
	return watch, nil
}

// noteAllowed makes one approval enough for that content.
func (d *Desktop) noteAllowed(h clipboardState) {
	if h.foreign && h.sum != (Sum{}) {
		d.Known().Allowed(string(h.clipboard), h.sum)
	}
}

// ReadClipboard gives a clipboard in one form. It gives
// only what a step with the verb action.ReadClipboard would now be let to read unasked.
func (d *Desktop) ReadClipboard(ctx context.Context, clipboard action.Clipboard, form string) (Content, error) {
	return d.readClipboard(ctx, clipboard, func(watch ClipboardWatch) (content Content, err error) {
		for range 3 { // a clipboard manager may take over meanwhile
			var h clipboardState
			if h, err = d.clipboardIn(ctx, watch, clipboard); err != nil || h.foreign {
				return Content{}, cmp.Or(err, unreadable(h), ErrClipboardChanged)
			}
			content, err = watch.Read(ctx, form)
			if !watch.Changed() {
				return content, err
			}
			watch.Forget()
		}
		return Content{}, ErrClipboardChanged
	})
}

func unreadable(h clipboardState) error {
	if h.sum == (Sum{}) {
		return fmt.Errorf("%w: the program that holds it does not answer, or it is too large", ErrUnreadable)
	}
	return nil
}

// DescribeClipboard gives a form that only describes a clipboard, such as the list of its forms.
func (d *Desktop) DescribeClipboard(ctx context.Context, clipboard action.Clipboard, form string) (Content, error) {
	return d.readClipboard(ctx, clipboard, func(watch ClipboardWatch) (Content, error) {
		content, err := watch.Read(ctx, form)
		// xclip answers any question with its text.
		if content.Bits != 32 {
			content = Content{}
		}
		return content, err
	})
}

func (d *Desktop) readClipboard(
	ctx context.Context, clipboard action.Clipboard, read func(ClipboardWatch) (Content, error),
) (_ Content, err error) {
	end, err := d.TakeTurn(ctx)
	if err != nil {
		return Content{}, err
	}
	defer end()
	defer d.explain(&err)
	watch, err := d.display.Watch(clipboard)
	if err != nil {
		return Content{}, err
	}
	defer watch.Close()
	return read(watch)
}

// clipboardScene implements gate.Scene for reading a clipboard, and for replacing its text.
type clipboardScene struct {
	offScreen
	desktop *Desktop
	action  action.Action
	held    clipboardState
}

func (d *Desktop) lookAtClipboard(ctx context.Context, a action.Action) (_ gate.Scene, err error) {
	s := clipboardScene{desktop: d, action: a, held: clipboardState{clipboard: action.Copied}}
	switch a.Verb {
	case action.ReadClipboard:
		s.held, err = d.clipboardNow(ctx, cmp.Or(action.Clipboard(a.Text), action.Copied))
	case "clipboard-set", "clipboard-clear":
	default:
		err = action.Invalid("X11 has no command %.40q", a.Verb)
	}
	return s, err
}

func (s clipboardScene) Target() action.Target {
	t := action.Target{Control: action.Control{Role: "clipboard"}, ForeignClipboard: s.held.foreign}
	if s.held.clipboard != action.Copied {
		t.Name = "selected text"
	}
	return t
}

// Send only grants a read, which ReadClipboard then makes.
func (s clipboardScene) Send(ctx context.Context, _ *screenstate.State, commit func() error) (action.Delivery, error) {
	if s.action.Verb != action.ReadClipboard {
		return s.set(ctx, commit)
	}
	if s.held.foreign {
		watch, err := s.desktop.checkClipboard(ctx, s.held)
		if err == nil {
			watch.Close()
		}
		if err = cmp.Or(err, unreadable(s.held)); err != nil {
			return action.NotDelivered, err
		}
	}
	if err := commit(); err != nil {
		return action.NotDelivered, err
	}
	s.desktop.noteAllowed(s.held)
	return action.DeliveredUnverified, nil
}

func (s clipboardScene) set(ctx context.Context, commit func() error) (action.Delivery, error) {
	fill, err := s.desktop.display.PlanCopy(s.action.Text)
	if err := errors.Join(err, commit()); err != nil {
		return action.NotDelivered, err
	}
	var want Sum
	if s.action.Text != "" {
		want = sha256.Sum256([]byte(s.action.Text))
		s.desktop.Known().Filled(string(action.Copied), want)
	}
	if err := fill(); err != nil {
		return action.DeliveryUncertain, err
	}
	for giveUp := time.Now().Add(time.Second); time.Now().Before(giveUp) && Pause(ctx, pollInterval) == nil; {
		if now, err := s.desktop.clipboardNow(ctx, action.Copied); err == nil && !now.foreign && now.sum == want {
			return action.DeliveredVerified, nil
		}
	}
	return action.DeliveredUnverified, nil
}

// How long content stays known.
const (
	filledLifetime  = 24 * time.Hour
	allowedLifetime = time.Hour
)

// Sum identifies what a clipboard holds. It never leaves the process.
type Sum = [sha256.Size]byte

// Known is the path of the record of what agents may read from the clipboards unasked: what their
// own steps put there, and what a person allowed. It goes by content, so it outlasts the program that
// was copied from. It holds only keyed digests, and losing it only makes guard ask.
type Known string

type knownRecord struct {
	Key     string
	Entries []knownEntry
}

type knownEntry struct {
	// Slot is the clipboard that it was on.
	Slot, Digest string
	Until        time.Time
}

// changingKnown orders this process's changes; a turn orders most of those of others.
var changingKnown sync.Mutex

func (k Known) load() (r knownRecord) {
	if data, err := os.ReadFile(string(k)); err != nil || json.Unmarshal(data, &r) != nil || r.Key == "" {
		return knownRecord{Key: rand.Text()}
	}
	r.Entries = slices.DeleteFunc(r.Entries, func(e knownEntry) bool { return time.Now().After(e.Until) })
	return r
}

func (r knownRecord) digest(content Sum) string {
	mac := hmac.New(sha256.New, []byte(r.Key))
	mac.Write(content[:])
	return hex.EncodeToString(mac.Sum(nil))
}

// Holds reports whether content is known, whichever clipboard it has since been carried to.
func (k Known) Holds(content Sum) bool {
	r := k.load()
	digest := r.digest(content)
	return slices.ContainsFunc(r.Entries, func(e knownEntry) bool { return e.Digest == digest })
}

// Filled notes what an agent's step put on a clipboard, in place of what was known of that one.
func (k Known) Filled(slot string, content Sum) { k.note(slot, 1, content, filledLifetime) }

// Allowed is Filled for content that a person let an agent have.
func (k Known) Allowed(slot string, content Sum) { k.note(slot, 1, content, allowedLifetime) }

// Served notes what an agent's own program handed to another, such as a clipboard manager, which asks for several forms.
func (k Known) Served(content Sum) { k.note("served", 32, content, filledLifetime) }

func (k Known) note(slot string, room int, content Sum, lifetime time.Duration) {
	changingKnown.Lock()
	defer changingKnown.Unlock()
	r := k.load()
	digest := r.digest(content)
	r.Entries = slices.DeleteFunc(r.Entries, func(e knownEntry) bool {
		if e.Slot != slot {
			return false
		}
		if e.Digest != digest {
			room--
		}
		return e.Digest == digest || room <= 0
	})
	r.Entries = slices.Insert(r.Entries, 0, knownEntry{slot, digest, time.Now().Add(lifetime)})
	_ = store.WriteJSON(string(k), r)
}
