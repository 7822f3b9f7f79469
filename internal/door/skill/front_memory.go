package skill

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"guard/gate"
	"guard/internal/store"
)

const (
	// writeLifetime is how long after a failed write its paste is recognised.
	writeLifetime = 2 * time.Minute
	// memoryLifetime is when the file of a run that never restored the clipboard is swept away.
	memoryLifetime = 24 * time.Hour
)

// memory is what one run's commands pass on about a paste. It holds text only as keyed digests.
type memory struct {
	Key   string
	Write *pendingWrite
	Loan  *loan
}

// pendingWrite is a set-value that the gate let through and the application turned down.
type pendingWrite struct {
	Ref, Snapshot string
	Text          string
	Failed        time.Time
	// Copied is set once Text has been put on the clipboard.
	Copied bool
	// Borrowed is set once the script has asked for what the clipboard held before.
	Borrowed bool
}

// loan is the user's clipboard, which the script has read and will put back.
type loan struct {
	// Text is empty if the script was given none.
	Text    string
	Changed bool
	// Seal is set if the script was given the text sealed.
	Seal *seal
}

func (m memory) digest(text string) string {
	mac := hmac.New(sha256.New, []byte(m.Key))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// memoryFile is the path of one run's memory.
type memoryFile string

func memoryOf(stateDir string, caller gate.Caller) memoryFile {
	name := sha256.Sum256([]byte(caller.Agent + "\x00" + caller.Run))
	return memoryFile(filepath.Join(stateDir, "pastes", fmt.Sprintf("%x.json", name[:12])))
}

// load takes an unreadable file for an empty memory, which allows the least.
func (f memoryFile) load() (m memory) {
	f.sweep()
	if encoded, err := os.ReadFile(string(f)); err != nil || json.Unmarshal(encoded, &m) != nil {
		return memory{Key: rand.Text()}
	}
	if m.Write != nil && time.Since(m.Write.Failed).Abs() > writeLifetime {
		m.Write = nil
	}
	return m
}

func (f memoryFile) save(m memory) error {
	if m.Write == nil && m.Loan == nil {
		if err := os.Remove(string(f)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	return store.WriteJSON(string(f), m)
}

func (f memoryFile) sweep() {
	dir := filepath.Dir(string(f))
	files, _ := os.ReadDir(dir) // there is none before the first paste
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > memoryLifetime {
			_ = os.Remove(filepath.Join(dir, file.Name())) // the next command tries again
		}
	}
}
