package audit

import (
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"guard/internal/safetext"
)

const (
	maxCheckpointSize  = 256
	checkpointPatience = time.Second
)

// checkpointFile is the path of a file that holds the Mark of the log's newest row.
// It is written in place and not synced, since falling behind only weakens it.
type checkpointFile string

// CheckpointPath is where guard keeps the checkpoint of a database.
func CheckpointPath(database string) string {
	return strings.TrimSuffix(database, ".db") + ".checkpoint"
}

// read gives the zero Mark if there is no checkpoint yet.
func (c checkpointFile) read() (mark Mark, err error) {
	err = c.use(os.O_RDONLY, func(_ *os.File, kept Mark) { mark = kept })
	if errors.Is(err, fs.ErrNotExist) {
		return Mark{}, nil
	}
	return mark, err
}

// advance only goes forward. The row is already safe, so a failure is left for Verify to show.
func (c checkpointFile) advance(to Mark) {
	if to.Seq == 0 {
		return
	}
	_ = c.use(os.O_RDWR|os.O_CREATE, func(file *os.File, kept Mark) {
		if kept.Seq < to.Seq {
			_, _ = file.WriteAt([]byte(to.String()+"\n"), 0)
		}
	})
}

// use calls work with the file locked. It is not store.Lock, since readers share this lock and must create nothing.
func (c checkpointFile) use(flags int, work func(file *os.File, kept Mark)) error {
	lock := flock.New(string(c), flock.SetFlag(flags|syscall.O_NONBLOCK)) // a pipe must not hang an action
	await := lock.TryLockContext
	if flags == os.O_RDONLY {
		await = lock.TryRLockContext
	}
	ctx, cancel := context.WithTimeout(context.Background(), checkpointPatience)
	defer cancel()
	if _, err := await(ctx, time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	file, err := os.OpenFile(string(c), flags|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.NewSectionReader(file, 0, maxCheckpointSize))
	if err != nil {
		return err
	}
	kept, err := ParseMark(string(text))
	if err == nil {
		work(file, kept)
	}
	return err
}

const (
	logNameLength = 16
	hashLength    = 64
)

// Mark names a row of a log and, by its hash, all the rows before it. It is
// both a checkpoint and a cursor. The zero Mark stands before any log's first row.
type Mark struct {
	// Log is the start of the hash of the log's first row, and outlives that row.
	Log  string `json:"log"`
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
}

func markOf(log string, r Row) Mark { return Mark{log, r.Seq, hex.EncodeToString(r.Hash)} }

func (m Mark) is(r Row) bool { return m == markOf(m.Log, r) }

func (m Mark) String() string {
	if m.Seq == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d:%s", m.Log, m.Seq, m.Hash)
}

// ParseMark reads what String wrote.
func ParseMark(text string) (Mark, error) {
	text = strings.ToLower(strings.Trim(string(safetext.Decode([]byte(text))), " \t\r\n\x00\""))
	if text == "" {
		return Mark{}, nil
	}
	if parts := strings.SplitN(text, ":", 3); len(parts) == 3 && isHex(parts[0], logNameLength) && isHex(parts[2], hashLength) {
		if seq, err := strconv.ParseInt(parts[1], 10, 64); err == nil && seq > 0 {
			return Mark{parts[0], seq, parts[2]}, nil
		}
	}
	return Mark{}, fmt.Errorf("%.40q is not of the form LOG:ROW:HASH", text)
}

func isHex(text string, length int) bool {
	return len(text) == length && strings.Trim(text, "0123456789abcdef") == ""
}

// start is the Mark before a log's oldest row. Its Seq is 0 if nothing was pruned.
type start struct {
	Mark
	// record is the prune row that says so.
	record Row
}

func findStart(ctx context.Context, tx *sql.Tx) (s start, err error) {
	if s.record, err = findRow(ctx, tx, `WHERE kind = 'prune' ORDER BY action DESC`); err != nil {
		return s, err
	}
	if s.record.Kind == PruneRow {
		if err := json.Unmarshal(s.record.Body, &s.Mark); err != nil {
			return s, fmt.Errorf("row %d cannot be read: %w", s.record.Seq, err)
		}
		// The name is printed in every checkpoint and cursor.
		if !isHex(s.Log, logNameLength) {
			return s, fmt.Errorf("row %d cannot be read: it does not name a log", s.record.Seq)
		}
		return s, nil
	}
	first, err := findRow(ctx, tx, `WHERE seq = 1`)
	s.Log = hex.EncodeToString(first.Hash[:min(len(first.Hash), logNameLength/2)])
	return s, err
}

var errPruned = errors.New("was pruned")

// check fails unless the log still has the marked row as it was.
func (s start) check(ctx context.Context, tx *sql.Tx, m Mark) error {
	if m == s.Mark {
		return nil
	}
	last, err := lastRow(ctx, tx)
	if err != nil {
		return err
	}
	marked, err := findRow(ctx, tx, `WHERE seq = ?`, m.Seq)
	switch {
	case err != nil:
		return err
	case last.Seq == 0:
		return fmt.Errorf("rows 1 to %d are missing: the log is empty, so it was removed or cut off", m.Seq)
	case m.Log != s.Log:
		return fmt.Errorf("row 1 is another: this is log %s and not %s, or it was replaced or rewritten", s.Log, m.Log)
	case m.Seq < s.Seq:
		return fmt.Errorf("row %d %w", m.Seq, errPruned)
	case m.Seq > last.Seq:
		return fmt.Errorf("row %d is missing: the log reached row %d, and was cut off", last.Seq+1, m.Seq)
	case !m.is(marked):
		return fmt.Errorf("row %d has another hash: the chain was rewritten, or cut off and continued, at or before it", m.Seq)
	}
	return nil
}
