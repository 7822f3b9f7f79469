package command

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	keyName = "shell.key"
	keySize = 32
)

// keyedDigest is keyed so that a copy of the log does not let a short secret in an argument be guessed.
func keyedDigest(stateDir string, parts ...string) (string, error) {
	key, err := loadKey(filepath.Join(stateDir, keyName))
	if err != nil {
		return "", fmt.Errorf("cannot use the key for commands' digests: %w", err)
	}
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "guard command v1 %q", parts)
	return fmt.Sprintf("%x", mac.Sum(nil)[:16]), nil
}

// sealer keeps the text of a mandate's command from whoever has only a copy of the store.
func sealer(stateDir string) (cipher.AEAD, error) {
	key, err := keyedDigest(stateDir, "the key for sealed commands")
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher([]byte(key))
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func seal(stateDir, text string) (string, error) {
	box, err := sealer(stateDir)
	if err != nil {
		return "", err
	}
	return hex.EncodeToString(box.Seal(nil, nil, []byte(text), nil)), nil
}

// Unseal gives the text of a target's SealedCommand. It is empty if there is none, or the key is another.
func Unseal(stateDir, sealed string) string {
	data, _ := hex.DecodeString(sealed) // what is damaged does not open
	if len(data) == 0 {
		return ""
	}
	box, err := sealer(stateDir)
	if err != nil {
		return ""
	}
	text, _ := box.Open(nil, nil, data, nil)
	return string(text)
}

func loadKey(path string) ([]byte, error) {
	key, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = createKey(path)
		if err == nil {
			key, err = os.ReadFile(path)
		}
	}
	if err == nil && len(key) != keySize {
		return nil, fmt.Errorf("%s is damaged; removing it makes a new one, and ends every mandate for a command", path)
	}
	return key, err
}

// createKey links a finished file into place, so that of several processes one wins and all read its key whole.
// With store.Replace a later one would change the key under an earlier.
func createKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), keyName+".")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	key := make([]byte, keySize)
	_, _ = rand.Read(key) // it never fails
	_, err = draft.Write(key)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
