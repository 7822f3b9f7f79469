package kept

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/zeebo/blake3"

	"guard/internal/places"
)

const (
	// writePatience is the wait for a write that does not come.
	writePatience = time.Second
	// quiet is how long a written file must stay as it is.
	quiet = 100 * time.Millisecond
	// longestWrite ends the wait for a write that is still under way.
	longestWrite = 30 * time.Second
	// longestPause is how long a draft may stay as it is.
	longestPause = 3 * time.Second
	// lateWrite is how long after a save that was not seen to write a change may yet be that save's.
	lateWrite = time.Minute
)

// Step is an action of the log.
type Step struct {
	Action int64
	Run    string
	// Approved is set if a person allowed it at its own prompt.
	Approved bool
}

// Kind says what a note is of.
type Kind string

// The kinds.
const (
	Edit Kind = "edit"
	Save Kind = "save"
	Undo Kind = "undo"
)

// Note says what a file was before a step that may have changed it.
type Note struct {
	Kind Kind
	Step
	Time   time.Time
	Before Version
	// UndoneBy is the number of the undo that took the step back, while that undo stands.
	UndoneBy int64

	id int64
	// after is the content that the step was seen to write, if any.
	after string
	// undoes is the note that an undo goes back to.
	undoes int64
}

// Wrote reports whether the step was seen to write the file.
func (n Note) Wrote() bool { return n.after != "" && !strings.HasPrefix(n.after, expected) }

// left is the content that the step is known to have left.
func (n Note) left() string { return cmp.Or(n.after, n.Before.digest) }

// mayHaveWritten reports whether v can be this save's work, done after guard stopped watching.
func (n Note) mayHaveWritten(v Version) bool {
	return n.Kind == Save && !n.Wrote() && v.Exists() && v.changed.Sub(n.Time) < lateWrite
}

// watch is a save under way.
type watch struct {
	Note
	// beside are the names that the file's folder held before it.
	beside map[string]bool
}

func namesBeside(path string) map[string]bool {
	names := map[string]bool{}
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	return names
}

// isDraft is false of a file that has been written and left, as a lock file or a copy under another name is.
func isDraft(file fs.FileInfo) bool {
	return file.Size() == 0 || time.Since(file.ModTime()) < longestPause
}

// underWay reports whether the program has begun a file beside this one, as it does to rename over it, or has just done so.
func (w watch) underWay(last Version) bool {
	for name := range namesBeside(last.Path) {
		if draft, err := os.Lstat(filepath.Join(filepath.Dir(last.Path), name)); !w.beside[name] && (err != nil || isDraft(draft)) {
			return true
		}
	}
	_, err := last.again()
	return err != nil
}

// Saving notes on disk that a step may write the file, and fails if the file is no longer v.
// It does nothing for the zero Version, which is that of a file with no copy.
func (s *Store) Saving(ctx context.Context, v Version, step Step) error {
	if v.Path == "" {
		return nil
	}
	note := Note{Kind: Save, Step: step}
	err := s.write(ctx, func(x index) error {
		now, err := v.again()
		now.digest = v.digest
		if err != nil || v.fresh {
			now, err = look(ctx, v.Path)
		}
		if err != nil || now.digest != v.digest || places.Resolve(v.named) != v.Path {
			return cmp.Or(context.Cause(ctx), errors.New("the file changed after guard copied it"))
		}
		if !s.holds(x, v.digest) {
			return errors.New("the file's copy is gone")
		}
		note.Time, note.Before = s.now(), now
		return x.addNote(&note)
	})
	if err != nil {
		return plain(err)
	}
	others, _ := s.watched.Load(step)
	watches, _ := others.([]watch)
	s.watched.Store(step, append(watches, watch{note, namesBeside(v.Path)}))
	return nil
}

// Saved waits for the step's write, and notes what it left. Whatever goes wrong here,
// the note from Saving stands, and a change that nobody saw being made is not taken for the agent's.
func (s *Store) Saved(ctx context.Context, step Step, sent bool) {
	found, _ := s.watched.LoadAndDelete(step)
	watches, _ := found.([]watch)
	began, lasting := time.Now(), context.WithoutCancel(ctx)
	for _, w := range watches {
		if !sent {
			_ = s.write(lasting, func(x index) error { return x.exec(`DELETE FROM notes WHERE id = ?`, w.id) })
		} else if v, written := s.await(ctx, w, began); written {
			_ = s.write(lasting, func(x index) error { return s.settle(x, w.Note, v) })
		}
	}
}

// expected marks a note's content as one that was foreseen, and not seen.
const expected = "expected "

// DigestOf names a content as the copies are named.
func DigestOf(content string) string { return fmt.Sprintf("%x", blake3.Sum256([]byte(content))) }

// Expect is Saved for a write that comes after the step, if at all. Only that very content is then taken for the agent's.
func (s *Store) Expect(ctx context.Context, step Step, digest string) {
	found, _ := s.watched.LoadAndDelete(step)
	watches, _ := found.([]watch)
	for _, w := range watches {
		if digest != "" { // if this fails, the note from Saving stands
			_ = s.write(context.WithoutCancel(ctx), func(x index) error { return x.setAfter(w.Note, Version{digest: expected + digest}) })
		}
	}
}

// settle notes what a step wrote. What a person approved or put back is where the next run of saves starts.
func (s *Store) settle(x index, n Note, v Version) error {
	known, err := x.known(v.Path)
	if err != nil {
		return err
	}
	if n.Approved {
		known.original = v.digest
	}
	return cmp.Or(x.setAfter(n, v), x.setFile(v, known.original, s.now()))
}

// await gives the file once a write to it has settled.
func (s *Store) await(ctx context.Context, w watch, began time.Time) (v Version, written bool) {
	last, lastAt := w.Before, began
	for ; ctx.Err() == nil && time.Since(began) < longestWrite+s.patience; time.Sleep(5 * time.Millisecond) {
		v, err := stat(w.Before.Path)
		if err != nil {
			break
		}
		if v.stamp != last.stamp {
			last, lastAt = v, time.Now()
		}
		switch still := time.Since(lastAt); {
		case v.stamp == w.Before.stamp || !v.Exists():
			if still < s.patience {
				continue
			} else if !w.underWay(v) {
				return v, false
			}
			time.Sleep(quiet)
		case still < quiet, v.Size == 0 && still < s.patience: // many programs empty the file first
		default:
			v, err = look(ctx, v.Path)
			if err != nil || v.stamp != last.stamp {
				continue
			}
			if v.digest != w.Before.digest || v.modified != w.Before.modified {
				return v, true
			}
			w.Before.stamp = v.stamp // a program may link a backup to the file well before it writes
		}
	}
	return v, false
}
