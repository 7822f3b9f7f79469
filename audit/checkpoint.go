package audit

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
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
