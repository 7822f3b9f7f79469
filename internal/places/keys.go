package places

import (
	"bytes"
	"crypto/x509"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// keyBytes is how far into any file a survey looks for a key.
const keyBytes = 4096

// keyAtStart finds a text that is a key, by its heading alone.
var keyAtStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A(\s*(#.*\n|-----BEGIN EC PARAMETERS(?s:.*)|Bag Attributes(?s:.*)))*\s*` +
		`(-----BEGIN [A-Z0-9 ]*PRIVATE KEY|---- BEGIN SSH2 ENCRYPTED PRIVATE KEY|-----BEGIN OpenVPN Static key|` +
		`PuTTY-User-Key-File-|AGE-SECRET-KEY-1|\(\d*:?(protected-)?private-key|\{(?s:.*)"private_key"\s*:\s*"-----BEGIN)`)
})

// keyWithin wants a body, or a certificate just before, since prose and code about keys have headings too.
var keyWithin = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----\s*\n(.*: .*\n)*\s*[A-Za-z0-9+/]{40}|` +
		`^-----END CERTIFICATE-----\s*^-----BEGIN [A-Z0-9 ]*PRIVATE KEY|` +
		`PRIVATE KEY-----(\\[rn]|[\s"'+,])+[A-Za-z0-9+/]{40}`)
})

// keyNearby lets a body follow its heading at a distance, as in a document's markup.
var keyNearby = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(PRIVATE KEY( BLOCK)? ?----(?s:.{0,400}?)[A-Za-z0-9+/]{40}|` +
		`PuTTY-User-Key-File-\d: |AGE-SECRET-KEY-1[A-Z0-9]{50})`)
})

// isKey reports whether the start of a file is a private key's or a KeePass vault's, or surely has a key in it.
func isKey(head []byte) bool {
	const vaultMagic = "\x03\xd9\xa2\x9a"
	head = bytes.TrimPrefix(head, []byte("\ufeff"))
	// Most files never meet the patterns. Each part begins with a rare byte, which makes the search fast.
	mentions := hasAny(head, "KEY", "Key-File", "Static key", "-key", `_key"`)
	return bytes.HasPrefix(head, []byte(vaultMagic)) || isBinaryKey(head) ||
		mentions && (keyAtStart().Match(head) || keyWithin().Match(head))
}

// MayHoldKey is a looser test than a survey's, for where a mistake costs only a copy and not a prompt at each read.
func MayHoldKey(head []byte) bool {
	for _, heading := range []string{"PRIVATE KEY", "PuTTY-User-Key-File-", "AGE-SECRET-KEY-"} {
		for rest := head; ; rest = rest[len(heading):] {
			at := bytes.Index(rest, []byte(heading))
			if at < 0 {
				break
			}
			if rest = rest[at:]; keyNearby().Match(rest[:min(len(rest), 500)]) {
				return true
			}
		}
	}
	return isBinaryKey(head)
}

// isBinaryKey knows a key in DER, which begins with the tag of a sequence.
func isBinaryKey(head []byte) bool {
	if len(head) == 0 || head[0] != 0x30 {
		return false
	}
	_, pkcs8 := x509.ParsePKCS8PrivateKey(head)
	_, pkcs1 := x509.ParsePKCS1PrivateKey(head)
	_, sec1 := x509.ParseECPrivateKey(head)
	return pkcs8 == nil || pkcs1 == nil || sec1 == nil
}

func hasAny(text []byte, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(text, []byte(part)) })
}

func isKeyFile(path string, info fs.FileInfo) bool {
	head := firstBytesOf(path, info, keyBytes)
	if hasAny(head, "-----END CERTIFICATE") { // a key may follow a chain of any length
		head = firstBytesOf(path, info, mostBytes)
	}
	return isKey(head)
}

// public reports whether a file named as a key holds only public ones, or is a Keynote presentation.
func public(text []byte) bool {
	marks := []string{"CERTIFICATE-----", "CERTIFICATE REQUEST-----", "PUBLIC KEY-", "PUBLIC KEY ", "PARAMETERS-----", "X509 CRL"}
	return !hasAny(text, "PRIVATE KEY") && (hasAny(text, marks...) || bytes.HasPrefix(text, []byte("PK\x03\x04")))
}

// published is true of a key that everyone who has the code has too:
// an installed package's, or one that git tracks among a project's tests.
func (s *Survey) published(resolved string, info fs.FileInfo) bool {
	if info == nil {
		return false
	} else if lists()["secret packages"].holds(s.name(filepath.Dir(resolved))) {
		return true
	}
	for root := filepath.Dir(resolved); root != "/"; root = filepath.Dir(root) {
		if Exists(root + "/.git") {
			inside := resolved[len(root)+1:]
			entry := append([]byte{byte(len(inside))}, inside+"\x00"...)
			return lists()["secret tests"].holds(strings.Split(inside, "/")) && bytes.Contains(s.gitIndex(root), entry)
		}
	}
	return false
}

// gitIndex lists the tracked files, each after its length and before a NUL.
// One that is compressed or unreadable seems to list none.
func (s *Survey) gitIndex(root string) []byte {
	read := func(path string, most int64) []byte {
		info, _ := os.Stat(path) // then there is nothing to read
		return firstBytesOf(path, info, most)
	}
	if _, known := s.indexes[root]; !known {
		folder := root + "/.git"
		// A worktree or a submodule has a file here that says where the folder is.
		moved, isMoved := strings.CutPrefix(strings.TrimSpace(string(read(folder, keyBytes))), "gitdir: ")
		if isMoved && filepath.IsAbs(moved) {
			folder = moved
		} else if isMoved {
			folder = filepath.Join(root, moved)
		}
		s.indexes[root] = read(folder+"/index", 64<<20)
	}
	return s.indexes[root]
}
