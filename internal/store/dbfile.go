package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// creating keeps SQLite off a new file until its descriptor is closed, since
// closing any descriptor drops all of the process's locks on that file.
var creating sync.Mutex

// ensureFile creates the file ahead of SQLite, which would make it readable to
// all. SQLite gives the -wal and -shm files the same mode.
func ensureFile(path string) (fs.FileInfo, error) {
	creating.Lock()
	defer creating.Unlock()
	if info, err := statDatabase(path); !errors.Is(err, fs.ErrNotExist) {
		return info, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return statDatabase(path)
}

func statDatabase(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() == 1: // SQLite takes a one-byte file for an empty one, and overwrites it.
		return nil, errForeign
	}
	return info, nil
}

// writable honours the owner's write bit even for root.
func writable(path string, info fs.FileInfo) bool {
	return info.Mode()&0o200 != 0 && mayWrite(path) && mayWrite(filepath.Dir(path))
}

// unlockCompanions mends the -wal and -shm files of a database that was read
// while read-only. SQLite gave them its mode, which would block writes for good.
func unlockCompanions(path string) {
	for _, companion := range []string{path + "-wal", path + "-shm"} {
		if info, err := os.Lstat(companion); err == nil && info.Mode().IsRegular() && info.Mode()&0o200 == 0 {
			_ = os.Chmod(companion, info.Mode()|0o200) // or else the first write says so
		}
	}
}
