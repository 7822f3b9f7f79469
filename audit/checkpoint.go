package audit

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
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

func checkpointBeside(database string) (checkpointFile, error) {
	path, err := filepath.Abs(CheckpointPath(database))
	return checkpointFile(path), err
}

// read gives the zero Mark if there is no checkpoint yet.
func (c checkpointFile) read() (Mark, error) {
	file, mark, err := c.open(os.O_RDONLY, unix.LOCK_SH)
	if errors.Is(err, fs.ErrNotExist) {
		return Mark{}, nil
	} else if err != nil {
		return Mark{}, err
	}
	return mark, file.Close()
}

// advance only goes forward. The row is already safe, so a failure is left for Verify to show.
func (c checkpointFile) advance(to Mark) {
	if to.Seq == 0 {
		return
	}
	file, kept, err := c.open(os.O_RDWR|os.O_CREATE, unix.LOCK_EX)
	if err != nil {
		return
	}
	defer file.Close()
	if kept.Seq < to.Seq {
		_, _ = file.WriteAt([]byte(to.String()+"\n"), 0)
	}
}

func (c checkpointFile) open(flags, lock int) (_ *os.File, _ Mark, err error) {
	file, err := os.OpenFile(string(c), flags|unix.O_NONBLOCK, 0o600) // a pipe must not hang an action
	if err != nil {
		return nil, Mark{}, err
	}
	defer func() {
		if err != nil {
			_ = file.Close()
		}
	}()
	for deadline := time.Now().Add(checkpointPatience); ; time.Sleep(time.Millisecond) {
		if err = unix.Flock(int(file.Fd()), lock|unix.LOCK_NB); err == nil {
			break
		} else if !errors.Is(err, unix.EWOULDBLOCK) || time.Now().After(deadline) {
			return nil, Mark{}, err
		}
	}
	text, err := io.ReadAll(io.NewSectionReader(file, 0, maxCheckpointSize))
	if err != nil {
		return nil, Mark{}, err
	}
	mark, err := ParseMark(string(text))
	return file, mark, err
}
