package main

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// desk is everything that outlives one command.
type desk struct {
	dir string

	Folder, Note string
	Fields       map[string]string
	// Focus is the id of the focused element, and Overlay "menu", "sheet" or nothing.
	Focus, Overlay string
	Sorted, Quit   bool
	// Keys lists the chords pressed.
	Keys []string
}

func load(dir string) (*desk, error) {
	if dir == "" {
		return nil, errors.New("FAKE_DESKTOP_DIR is not set")
	}
	d := &desk{dir: dir, Folder: "Inbox", Fields: map[string]string{}}
	encoded, err := os.ReadFile(d.path("state.json"))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return d, d.seed()
	case err != nil:
		return nil, err
	default:
		return d, json.Unmarshal(encoded, d)
	}
}

func (d *desk) seed() error {
	for _, note := range []string{"Inbox/Groceries", "Archive/Old draft", "Archive/Taxes"} {
		path := d.path("notes", note+".txt")
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(note+"\n"), 0o600)); err != nil {
			return err
		}
	}
	return errors.Join(os.MkdirAll(d.path("switches"), 0o700), d.save())
}

// save renames, so that a command beside it never reads half a file.
func (d *desk) save() error {
	file, err := os.CreateTemp(d.dir, "state-")
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(d), file.Close(), os.Rename(file.Name(), d.path("state.json")))
}

// appendLine adds a value to a file as a line of JSON, and gives the offset at which it starts.
func (d *desk) appendLine(name string, value any) (offset int64, err error) {
	line, err := json.Marshal(value)
	if err != nil {
		return 0, err
	}
	file, err := os.OpenFile(d.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0, err
	}
	written, err := file.Write(append(line, '\n'))
	end, seekErr := file.Seek(0, io.SeekCurrent)
	return end - int64(written), errors.Join(err, seekErr, file.Close())
}

func (d *desk) path(parts ...string) string { return filepath.Join(d.dir, filepath.Join(parts...)) }

func (d *desk) exists(parts ...string) bool {
	_, err := os.Stat(d.path(parts...))
	return err == nil
}

func (d *desk) on(name string) bool { return d.exists("switches", name) }

func (d *desk) active() bool { return !d.on("unfocused") && !d.on("greyed") }

func (d *desk) remove(paths ...string) error {
	var err error
	for _, path := range paths {
		err = errors.Join(err, os.RemoveAll(d.path(path)))
	}
	return err
}
