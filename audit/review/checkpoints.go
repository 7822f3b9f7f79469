package review

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"guard/action"
	"guard/audit"
	"guard/internal/safetext"
)

// maxMarksSize is room for a checkpoint every hour for ten years.
const maxMarksSize = 8 << 20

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
	}
	if len(text) > maxMarksSize {
		return nil, action.Invalid("%s is past the limit of %d MiB", path, maxMarksSize>>20)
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
		err = action.Invalid("%s holds no checkpoint", textOrPath)
	}
	return marks, err
}

// SaveCheckpoint adds a line to a file of checkpoints, and refuses any other file.
func SaveCheckpoint(path string, mark audit.Mark) error {
	if mark.Seq == 0 {
		return errors.New("an empty log has no checkpoint to save")
	}
	marks, err := readMarks(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(marks) == 0 || marks[len(marks)-1] != mark {
		marks = append(marks, mark)
	}
	return writeMarks(path, marks...)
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

// Proved says what a verification showed, a sentence a line.
func Proved(proof audit.Proof) (lines []string) {
	if proof.Head.Seq == 0 {
		return []string{"The log is empty."}
	}
	sayIf := func(applies bool, format string, args ...any) {
		if applies {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	sayIf(true, "The log verifies: %s, in rows %d to %d.", count(proof.Actions, "action"), proof.Pruned+1, proof.Head.Seq)
	sayIf(proof.Pruned > 0, "Rows 1 to %d were pruned.", proof.Pruned)
	sayIf(proof.Own.Seq > 0, "It fits the checkpoint beside it, of row %d.", proof.Own.Seq)
	sayIf(proof.Given.Seq > 0, "It fits the given checkpoint, of row %d.", proof.Given.Seq)
	sayIf(proof.Counting > 0, "Not in the chain until the next action: the count of repeats of %s.",
		count(int64(proof.Counting), "refusal"))
	sayIf(proof.Outdated > 0, "Not checked, being of pruned rows: %s.", count(int64(proof.Outdated), "given checkpoint"))
	sayIf(proof.Own.Seq == 0 && proof.Given.Seq == 0,
		"There was no checkpoint to hold it to, so a cut-off tail or a rewritten chain would not show.")
	return lines
}
