package skill

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop/agentdesktop"
	"guard/internal/store"
)

// When set-value fails with a safe retry, run.mjs focuses the field, reads the
// clipboard, copies the text and presses cmd+v; at its exit it puts the
// clipboard back. This file follows those commands, each a process of its own.

func (r *realBackend) setValue(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
	reply := r.forward(ctx, c)
	state := r.pastes.load()
	state.Write = nil
	if !reply.OK && reply.Error.Disposition.Retry == "safe" {
		state.Write = &pendingWrite{
			Ref: c.Arg(0), Snapshot: c.Flags["snapshot"], Text: state.digest(c.Arg(1)), Failed: time.Now(),
		}
	}
	// A safe retry invites the paste, which would not be recognised.
	if err := r.pastes.save(state); err != nil && state.Write != nil {
		return errorReply(c, err)
	}
	return reply
}

// saveClipboard answers the one read by which the script saves the user's clipboard.
func (r *realBackend) saveClipboard(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
	state := r.pastes.load()
	if state.Write == nil || state.Write.Copied || state.Write.ClipboardRead {
		return r.forward(ctx, c)
	}
	state.Write.ClipboardRead, state.Saved = true, &savedClipboard{}
	text, key, answered := r.readSealed(ctx, c)
	reply := agentdesktop.SuccessReply(c.Name, map[string]any{"type": "text", "found": false})
	switch {
	case !answered:
		reply = r.forward(ctx, c)
		text = reply.Text()
	case text != nil:
		reply = agentdesktop.SuccessReply(c.Name, map[string]any{"type": "text", "text": *text})
	}
	if text != nil && fitsArgument(*text) {
		state.Saved.Text, state.Saved.Seal = state.digest(*text), key
	}
	_ = r.pastes.save(state) // what is not noted is judged as any other command
	return reply
}

// readSealed gives the user's text sealed, or nil if the clipboard holds no text. Neither
// shows the script anything, so nobody is asked. Any other read is for the gate.
func (r *realBackend) readSealed(ctx context.Context, c agentdesktop.Command) (sealed *string, key *sealKey, answered bool) {
	if c.Has("format") || len(c.FilesWritten()) > 0 {
		return nil, nil, false
	}
	text, err := gate.Seeing(r.home, func() (*string, error) { return r.desktop.ClipboardText(ctx) })
	if err != nil || text == nil {
		return nil, nil, err == nil
	}
	key = new(sealKey)
	_, _ = rand.Read(key[:]) // it never fails
	sealed = new(key.seal(*text))
	if !r.desktop.IsNew(*text) || !fitsArgument(*text) || !fitsArgument(*sealed) {
		return nil, nil, false
	}
	return sealed, key, true
}

func (r *realBackend) changeClipboard(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
	actions, err := translate(c)
	if err != nil {
		return errorReply(c, err)
	}
	state, change := r.pastes.load(), actions[0]
	var content string // stays empty for a clear, as for a clipboard that held no text
	if c.Name == "clipboard-set" {
		content = state.digest(change.Text)
	}
	copiesWrite := state.Write != nil && !state.Write.Copied && content == state.Write.Text
	switch {
	case state.Saved == nil:
		return r.do(ctx, c, change)
	case !copiesWrite && content == state.Saved.Text && change.Verb == c.Name && !c.Has("trace"):
		if state.Saved.Seal != nil {
			return r.restoreSealed(ctx, c, *state.Saved)
		}
		return r.restore(ctx, c, change, state.Saved.Changed)
	case !state.Saved.Changed && !r.desktop.ClipboardSurvives(ctx, state.Saved.Text != ""):
		change.Verb = "overwrite-clipboard" // the script can put back only text
	}
	// Noted beforehand, so that the restore gets through even after a crash.
	unchanged := !state.Saved.Changed
	state.Saved.Changed = true
	if copiesWrite {
		state.Write.Copied = true
	}
	if err := r.pastes.save(state); err != nil {
		return errorReply(c, err)
	}
	reply := r.do(ctx, c, change)
	if unchanged && !reply.OK && reply.Error.Disposition.Delivery == action.NotDelivered {
		state.Saved.Changed = false
	}
	_ = r.pastes.save(state) // what was noted beforehand will do
	return reply
}

// restoreSealed passes on none of the program's words, which may quote the text.
func (r *realBackend) restoreSealed(ctx context.Context, c agentdesktop.Command, saved savedClipboard) agentdesktop.Reply {
	text, err := saved.Seal.open(c.Arg(0))
	if err != nil {
		return errorReply(c, fmt.Errorf("cannot unseal the user's clipboard: %w", err))
	}
	invocation := agentdesktop.Invocation{Command: agentdesktop.Command{Name: c.Name}, GivesBack: true}
	putBack := action.Action{Op: action.Command, Verb: c.Name, Text: text, Element: invocation.Element()}
	switch reply := r.restore(ctx, c, putBack, saved.Changed); {
	case reply.OK:
		return agentdesktop.SuccessReply(c.Name, map[string]string{"type": "text"})
	case reply.Reason != "":
		return reply
	default:
		const message = "guard: the real agent-desktop did not put the user's clipboard back"
		return agentdesktop.FailureReply(c.Name, reply.Error.Code, message)
	}
}

// restore undoes what guard let through, and forgets the paste.
func (r *realBackend) restore(ctx context.Context, c agentdesktop.Command, a action.Action, changed bool) agentdesktop.Reply {
	// An untouched clipboard may hold more than the script could put back.
	reply := fromOutcomes(c.Name, nil, nil)
	if changed {
		outcomes, err := r.gate.RestoreClipboard(ctx, a)
		reply = r.reply(c, outcomes, err)
	}
	if reply.OK {
		_ = os.Remove(string(r.pastes)) // a file that stays is swept away later
	}
	return reply
}

// press judges the one paste that finishes a failed write as that write, bound to its field and text.
func (r *realBackend) press(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
	state := r.pastes.load()
	key, err := keyOf(c)
	write := state.Write
	if err != nil || write == nil || key.Chord != (action.Chord{Mods: action.Cmd, Key: "v"}) {
		return r.forward(ctx, c)
	}
	state.Write = nil
	if err := r.pastes.save(state); err != nil {
		return errorReply(c, err)
	}
	text, err := r.desktop.ClipboardText(ctx)
	if err != nil || text == nil || state.digest(*text) != write.Text {
		return r.forward(ctx, c)
	}
	invocation := agentdesktop.Invocation{Command: c, Ref: write.Ref, Snapshot: write.Snapshot, NeedsFocus: true}
	key.Op, key.Text, key.Element = action.SetValue, *text, invocation.Element()
	return r.do(ctx, c, key)
}

const (
	// writeLifetime is how long after a failed write its paste is recognised.
	writeLifetime = 2 * time.Minute
	// pasteFileLifetime is when the file of a run that never restored the clipboard is swept away.
	pasteFileLifetime = 24 * time.Hour
)

// pasteState is what one run's commands pass on about a paste. It holds text only as keyed digests.
// Its JSON names are those of a stored file.
type pasteState struct {
	Key   string
	Write *pendingWrite
	Saved *savedClipboard `json:"Loan"`
}

// pendingWrite is a set-value that the gate let through and the application turned down.
type pendingWrite struct {
	Ref, Snapshot string
	Text          string
	Failed        time.Time
	// Copied is set once Text has been put on the clipboard.
	Copied bool
	// ClipboardRead is set once the script has asked for what the clipboard held before.
	ClipboardRead bool `json:"Borrowed"`
}

// savedClipboard is the user's clipboard, which the script has read and will put back.
type savedClipboard struct {
	// Text is empty if the script was given none.
	Text    string
	Changed bool
	// Seal is set if the script was given the text sealed.
	Seal *sealKey
}

func (s pasteState) digest(text string) string {
	mac := hmac.New(sha256.New, []byte(s.Key))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// pasteFile is the path of one run's pasteState.
type pasteFile string

func pasteFileOf(stateDir string, caller gate.Caller) pasteFile {
	name := sha256.Sum256([]byte(caller.Agent + "\x00" + caller.Run))
	return pasteFile(filepath.Join(stateDir, "pastes", fmt.Sprintf("%x.json", name[:12])))
}

// load takes an unreadable file for an empty state, which allows the least.
func (f pasteFile) load() (s pasteState) {
	f.sweep()
	if encoded, err := os.ReadFile(string(f)); err != nil || json.Unmarshal(encoded, &s) != nil {
		return pasteState{Key: rand.Text()}
	}
	if s.Write != nil && time.Since(s.Write.Failed).Abs() > writeLifetime {
		s.Write = nil
	}
	return s
}

func (f pasteFile) save(s pasteState) error {
	if s.Write == nil && s.Saved == nil {
		if err := os.Remove(string(f)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	return store.WriteJSON(string(f), s)
}

func (f pasteFile) sweep() {
	dir := filepath.Dir(string(f))
	files, _ := os.ReadDir(dir) // there is none before the first paste
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > pasteFileLifetime {
			_ = os.Remove(filepath.Join(dir, file.Name())) // the next command tries again
		}
	}
}

const (
	sealedPrefix = "guard has sealed the user's clipboard; clipboard-set with this text puts it back: "
	// maxArgument is the most bytes that Linux passes as one argument; macOS passes more.
	maxArgument = 128<<10 - 1
	// sealedBlock is what a text is padded to a multiple of, to hide its length.
	sealedBlock = 4096
)

// sealKey encrypts a text. The script carries the sealed text and guard the key, so that
// the script cannot read the user's clipboard and guard need not store it.
type sealKey [32]byte

func (s *sealKey) cipher() cipher.AEAD {
	// Neither fails with an AES key of this size.
	block, _ := aes.NewCipher(s[:])
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// seal takes only text that fitsArgument, since it pads with NUL.
func (s *sealKey) seal(text string) string {
	padded := text + strings.Repeat("\x00", sealedBlock-len(text)%sealedBlock)
	return sealedPrefix + base64.StdEncoding.EncodeToString(s.cipher().Seal(nil, nil, []byte(padded), nil))
}

func (s *sealKey) open(sealed string) (string, error) {
	raw, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(sealed, sealedPrefix))
	if err != nil {
		return "", err
	}
	padded, err := s.cipher().Open(nil, nil, raw, nil)
	return strings.TrimRight(string(padded), "\x00"), err
}

// fitsArgument reports whether a script can hand text back to clipboard-set.
func fitsArgument(text string) bool {
	return len(text) <= maxArgument && !strings.ContainsRune(text, 0)
}
