package kept

import (
	"bytes"
	"crypto/x509"
	"errors"
	"io"
	"os"
	"regexp"
	"sync"
)

var errSecret = errors.New("guard never copies a secret")

// keyHead is how much of a file is searched for a key.
const keyHead = 256 << 10

// keyText wants a key's body as well as its heading, which prose about keys has too.
var keyText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:PRIVATE KEY(?: BLOCK)? ?----(?s:.{0,400}?)[A-Za-z0-9+/]{40}|PuTTY-User-Key-File-\d: |AGE-SECRET-KEY-1[A-Z0-9]{50})`)
})

// openToKeep refuses a private key, whatever its name.
func (v Version) openToKeep() (*os.File, error) {
	file, err := v.open()
	if err != nil {
		return nil, err
	}
	head := make([]byte, min(v.Size, keyHead))
	if _, err = file.ReadAt(head, 0); errors.Is(err, io.EOF) {
		err = errChanging
	} else if err == nil && holdsKey(head) {
		err = errSecret
	}
	if err != nil {
		_ = file.Close() // it was only read
		return nil, err
	}
	return file, nil
}

func holdsKey(head []byte) bool {
	for _, heading := range []string{"PRIVATE KEY", "PuTTY-User-Key-File-", "AGE-SECRET-KEY-"} {
		for rest := head; ; rest = rest[len(heading):] {
			at := bytes.Index(rest, []byte(heading))
			if at < 0 {
				break
			}
			if rest = rest[at:]; keyText().Match(rest[:min(len(rest), 500)]) {
				return true
			}
		}
	}
	_, pkcs8 := x509.ParsePKCS8PrivateKey(head)
	_, pkcs1 := x509.ParsePKCS1PrivateKey(head)
	_, sec1 := x509.ParseECPrivateKey(head)
	return pkcs8 == nil || pkcs1 == nil || sec1 == nil
}
