package policy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Load reads the policy file at path. Only a file that is plainly absent gives
// the defaults; any other trouble is an error wrapping ErrInvalid.
func Load(path string) (Policy, error) { return defaults().Amend(path) }

// Amend gives p as the file at path changes it.
func (p Policy) Amend(path string) (Policy, error) {
	data, err := readIfPresent(path)
	if err != nil {
		return Policy{}, fmt.Errorf("%w: cannot read %s: %w", ErrInvalid, path, err)
	}
	if p, err = p.amendedBy(data); err != nil {
		return Policy{}, fmt.Errorf("%w: %s: %w", ErrInvalid, path, err)
	}
	return p, nil
}

func readIfPresent(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case path == "":
		return nil, errors.New("the path is empty")
	case errors.Is(err, fs.ErrNotExist):
		return nil, checkNoDanglingLink(path)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a pipe would hang
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

// checkNoDanglingLink tells a policy that was never written from one that a
// link, to the file or to a folder above it, no longer reaches.
func checkNoDanglingLink(path string) error {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			break
		}
		if target, err := os.Readlink(path); err == nil {
			return fmt.Errorf("%s is a link to %s, which does not exist", path, target)
		}
	}
	return nil
}
