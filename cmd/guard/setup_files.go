package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"guard/internal/places"
	"guard/internal/store"
)

// This file is how setup changes a file of the user's, and takes that back.

// text is a file's content, or its absence.
type text struct {
	Exists  bool   `json:"exists"`
	Content []byte `json:"content"`
}

func textOf(content string) text { return text{Exists: true, Content: []byte(content)} }

func (t text) is(other text) bool {
	return t.Exists == other.Exists && bytes.Equal(t.Content, other.Content)
}

// fileEdit is one file of a setup. Added is the text that was put into it, at one place or several.
type fileEdit struct {
	Path   string `json:"path"`
	Before text   `json:"before"`
	After  text   `json:"after"`
	Added  string `json:"added"`
}

// undone is what the user had or, if they have edited the file since, their text without guard's.
func (e fileEdit) undone(now text) text {
	if now.is(e.After) {
		return e.Before
	}
	// guard's lines may begin by ending the user's last one, which must stay ended if more follow.
	now.Content = bytes.ReplaceAll(now.Content, bytes.TrimPrefix([]byte(e.Added), []byte("\n")), nil)
	return now
}

func readText(path string) (text, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return text{}, nil
	case err != nil:
		return text{}, err
	case !info.Mode().IsRegular():
		return text{}, fmt.Errorf("%s is not a plain file", path)
	}
	content, err := os.ReadFile(path)
	return text{Exists: true, Content: content}, err
}

// replaceText keeps a file's mode, and the link by which a folder of dotfiles holds it.
func replaceText(path string, shown, wanted text) error {
	if now, err := readText(path); err != nil || !now.is(shown) {
		return errors.Join(err, fmt.Errorf("%s changed meanwhile, and was left alone", path))
	}
	if path = places.Resolve(path); !wanted.Exists {
		return os.Remove(path)
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return store.Replace(path, func(draft *os.File) error {
		_, err := draft.Write(wanted.Content)
		return errors.Join(err, draft.Chmod(mode), draft.Sync())
	})
}

// missingFolders lists those that have to be made for a file, outermost first.
func missingFolders(path string) (folders []string) {
	for folder := filepath.Dir(path); !places.Exists(folder); folder = filepath.Dir(folder) {
		folders = slices.Insert(folders, 0, folder)
	}
	return folders
}
