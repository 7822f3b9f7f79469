package xproxy

import (
	"cmp"
	"crypto/sha256"
	"hash"
	"slices"
	"sync"

	"github.com/jezek/xgb/xproto"

	"guard/internal/desktop"
)

const selectionRequestEvent = xproto.SelectionRequest

var (
	// clipboards are the only selections that pass. Owning another would replace
	// the window manager or start a drag-and-drop.
	clipboards = []string{"CLIPBOARD", "PRIMARY", "SECONDARY"}
	// editingTargets make the owner change its text, or may wrap one that does.
	editingTargets = []string{"DELETE", "INSERT_SELECTION", "INSERT_PROPERTY", "MULTIPLE"}
)

func (c *client) isClipboard(atom uint32) bool {
	return slices.Contains(clipboards, c.relay.server.atoms[atom])
}

func (c *client) setSelectionOwner(r request) error {
	if owner := r.uint32(4); owner != 0 && !c.owns(owner) || !c.isClipboard(r.uint32(8)) {
		return c.forbid(r, "owning a selection other than the clipboard")
	}
	return c.passIfAllowed(r, "clipboard-set", "")
}

// pastes remembers where other programs have asked for this client's clipboard
// to be put, which are the only foreign properties that it may write. Each is
// answered once, since some terminals take any answer for a paste.
type pastes struct {
	mutex sync.Mutex
	open  []*transfer
}

type paste struct{ window, property uint32 }

// transfer ends with its answer or, if it is in parts, with an empty part after that.
type transfer struct {
	paste
	answered, inParts bool
	// content digests what has been written.
	content hash.Hash
}

// expect takes a SelectionRequest event that the server itself made.
func (p *pastes) expect(event request) {
	const kept = 16
	asked := paste{event.uint32(12), cmp.Or(event.uint32(24), event.uint32(20))}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.open = slices.DeleteFunc(p.open, func(t *transfer) bool { return t.answered && t.paste == asked })
	p.open = append(p.open[max(0, len(p.open)-kept):], &transfer{paste: asked, content: sha256.New()})
}

// servesPaste reports whether a ChangeProperty is part of a transfer. The host hears of each
// whole content first, since a clipboard manager takes over as soon as it has that.
func (c *client) servesPaste(r request) bool {
	to, announcesParts := paste{r.uint32(4), r.uint32(8)}, c.relay.server.atoms[r.uint32(12)] == "INCR"
	length, data := r.uint32(propertyLength), r.from(propertyData)
	var whole []byte
	admitted := c.pastes.advance(func(t *transfer) bool { return t.paste == to }, func(t *transfer) bool {
		if t.inParts = t.answered || announcesParts; !announcesParts && r.uint8(propertyFormat) == 8 {
			t.content.Write(data[:min(uint32(len(data)), length)])
			if !t.inParts || length == 0 {
				whole = t.content.Sum(nil)
			}
		}
		return t.answered && length == 0
	})
	if whole != nil {
		c.relay.host.Served(desktop.Sum(whole))
	}
	return admitted
}

// admitsAnswer takes a property of 0 for an owner that declines.
func (p *pastes) admitsAnswer(to paste) bool {
	asked := func(t *transfer) bool { return !t.answered && (t.paste == to || to == paste{window: t.window}) }
	return p.advance(asked, func(t *transfer) bool {
		t.answered = true
		return !t.inParts || to.property == 0
	})
}

// advance takes a step in the oldest transfer that matches, and reports whether there is one.
func (p *pastes) advance(matches func(*transfer) bool, step func(*transfer) (ended bool)) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	i := slices.IndexFunc(p.open, matches)
	if i >= 0 && step(p.open[i]) {
		p.open = slices.Delete(p.open, i, i+1)
	}
	return i >= 0
}
