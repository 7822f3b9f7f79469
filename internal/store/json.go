package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
)

// WriteJSON replaces a small private file, so that a reader in another process
// sees the old value or the new one. Unlike the database it is not synced.
func WriteJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + "." + strconv.Itoa(os.Getpid())
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		_ = os.Remove(draft) // a full disk leaves an empty one
		return err
	}
	return os.Rename(draft, path)
}
