package skill

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"strings"
)

const (
	sealedPrefix = "guard has sealed the user's clipboard; clipboard-set with this text puts it back: "
	// maxArgument is the most bytes that Linux passes as one argument; macOS passes more.
	maxArgument = 128<<10 - 1
	// sealedBlock is what a text is padded to a multiple of, to hide its length.
	sealedBlock = 4096
)

// seal is a key. The script carries the sealed text and guard the key, so that
// the script cannot read the user's clipboard and guard need not store it.
type seal [32]byte

func newSeal() *seal {
	var s seal
	_, _ = rand.Read(s[:]) // it never fails
	return &s
}

func (s *seal) cipher() cipher.AEAD {
	// Neither fails with an AES key of this size.
	block, _ := aes.NewCipher(s[:])
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// close takes only text that fitsArgument, since it pads with NUL.
func (s *seal) close(text string) string {
	padded := text + strings.Repeat("\x00", sealedBlock-len(text)%sealedBlock)
	return sealedPrefix + base64.StdEncoding.EncodeToString(s.cipher().Seal(nil, nil, []byte(padded), nil))
}

func (s *seal) open(sealed string) (string, error) {
	raw, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(sealed, sealedPrefix))
	if err != nil {
		return "", err
	}
	padded, err := s.cipher().Open(nil, nil, raw, nil)
	return strings.TrimRight(string(padded), "\x00"), err
}

// fitsArgument reports whether a script can hand text back to clipboard-set.
func fitsArgument(text string) bool {
	return len(text) <= maxArgument && !strings.ContainsRune(text, 0)
}
