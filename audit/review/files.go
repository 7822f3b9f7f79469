package review

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"guard/action"
	"guard/audit"
	"guard/internal/safetext"
	"guard/internal/store"
)

// maxMarksSize is room for a checkpoint every hour for ten years.
const maxMarksSize = 8 << 20

// Replace puts a private file on disk whole, or leaves the old one as it was. It follows a link, and writes to a device directly.
func Replace(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(write(device), device.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return store.Replace(path, func(draft *os.File) error { return cmp.Or(write(draft), draft.Sync()) })
}

// readMarks reads a file of checkpoints or cursors, one a line.
func readMarks(path string) (marks []audit.Mark, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", action.ErrInvalid, err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(safetext.NewReader(file), maxMarksSize+1))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", action.ErrInvalid, err)
	} else if len(text) > maxMarksSize {
		return nil, fmt.Errorf("%w: %s is past the limit of %d MiB", action.ErrInvalid, path, maxMarksSize>>20)
	}
	for i, line := range strings.Split(string(text), "\n") {
		mark, err := audit.ParseMark(line)
		if err != nil {
			return nil, fmt.Errorf("%w: %s, line %d: %w", action.ErrInvalid, path, i+1, err)
		}
		if mark.Seq > 0 {
			marks = append(marks, mark)
		}
	}
	return marks, nil
}

// Checkpoints reads a checkpoint, or a file of them.
func Checkpoints(textOrPath string) ([]audit.Mark, error) {
	if mark, err := audit.ParseMark(textOrPath); err == nil && mark.Seq > 0 {
		return []audit.Mark{mark}, nil
	}
	marks, err := readMarks(textOrPath)
	if err == nil && len(marks) == 0 {
		err = fmt.Errorf("%w: %s holds no checkpoint", action.ErrInvalid, textOrPath)
	}
	return marks, err
}

// SaveCheckpoint adds a line to a file of checkpoints, and refuses any other file.
func SaveCheckpoint(path string, mark audit.Mark) error {
	if mark.Seq == 0 {
		return errors.New("an empty log has no checkpoint to save")
	}
	kept, err := readMarks(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(kept) == 0 || kept[len(kept)-1] != mark {
		kept = append(kept, mark)
	}
	return writeMarks(path, kept...)
}

func writeMarks(path string, marks ...audit.Mark) error {
	var text strings.Builder
	for _, mark := range marks {
		text.WriteString(mark.String() + "\n")
	}
	return Replace(path, func(out io.Writer) error {
		_, err := io.WriteString(out, text.String())
		return err
	})
}

// ReadCursor reads a cursor file. One that does not exist yet stands before the first row.
func ReadCursor(path string) (audit.Mark, error) {
	marks, err := readMarks(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if len(marks) == 0 {
		return audit.Mark{}, err
	}
	return marks[len(marks)-1], nil
}
