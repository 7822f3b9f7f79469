package desktop

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"slices"
	"sync"
	"time"

	"guard/internal/store"
)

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
