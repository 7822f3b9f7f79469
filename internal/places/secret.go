package places

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
)

const (
	// firstBytes is enough to tell a key, and mostBytes is more than any file of settings or certificates.
	firstBytes = 512
	mostBytes  = 1 << 20
)

var (
	privateKey = lazily(`\A(\s*(#.*\n|-----BEGIN EC PARAMETERS(?s:.*)|Bag Attributes(?s:.*)))*\s*` +
		`(-----BEGIN [A-Z0-9 ]*PRIVATE KEY|---- BEGIN SSH2 ENCRYPTED PRIVATE KEY|-----BEGIN OpenVPN Static key|PuTTY-User-Key-File-|AGE-SECRET-KEY-1|` +
		`\(\d*:?(protected-)?private-key|\{(?s:.*)"private_key"\s*:\s*"-----BEGIN)`)
	// writtenSecret finds a value that is given to a secret's name, and is no variable or command, or a password in an address.
	writtenSecret = lazily(`(?im)^[^#;\n]*?((token|secret|passw(or)?d|[_.-]pass|[_.-]pwd|_auth|(api|access|secret|private)[_-]?key|_key)"?[ \t]*[=:][ \t]*["']?[^\s"'$\x60~/{<]{4}|` +
		`://[^/\s:@$]+:[^/\s@$]+@|https?://[\w-]{20,}@|authorization"?:[ \t]*"?\w+ [^\s$]|ClearTextPassword|PRIVATE KEY-----)`)
	vaultMagic = []byte{0x03, 0xd9, 0xa2, 0x9a}
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Secret is Map.Secret.
func (s *Survey) Secret(path string) bool {
	names, resolved := s.namesOf(path, s.secrets())
	info := s.stat(resolved)
	isFolder, l := info != nil && info.IsDir(), lists()
	for _, n := range names {
		switch excepted := l["secret except"].holds(n); {
		case !excepted && l["secret folders"].holds(n):
			return true
		case isFolder:
		case !excepted && l["secret files"].is(n),
			!excepted && l["secret keys"].is(n) && !public(begin(resolved, info, mostBytes)),
			l["secret settings"].is(n) && WrittenSecret(begin(resolved, info, mostBytes)):
			return true
		}
	}
	first := begin(resolved, info, firstBytes)
	return bytes.HasPrefix(first, vaultMagic) || mentionsKey(first) && privateKey().Match(first)
}

// WrittenSecret reports whether a file of settings has a password or a token in it.
func WrittenSecret(settings []byte) bool { return writtenSecret().Match(settings) }

// mentionsKey spares most files the pattern.
func mentionsKey(text []byte) bool {
	return bytes.Contains(text, []byte("KEY")) || bytes.Contains(text, []byte("key")) || bytes.Contains(text, []byte("Key"))
}

// public reports whether a file named as a key holds only public ones, or is a Keynote presentation.
func public(text []byte) bool {
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	return !has("PRIVATE KEY") && (has("CERTIFICATE") || has("PUBLIC KEY") || has("PARAMETERS-----") || has("X509 CRL") || bytes.HasPrefix(text, []byte("PK\x03\x04")))
}

// begin reads the start of a regular file. A pipe or a device could block, and so could a file of /proc, which has no size.
func begin(path string, info fs.FileInfo, most int64) []byte {
	if info == nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	// Package os would add three calls to each file of a search.
	file, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(file)
	text := make([]byte, min(most, info.Size()))
	n, _ := syscall.Read(file, text) // what could be read is judged
	return text[:max(n, 0)]
}

// findSecrets looks for the listed credentials in the home folder, and where variables have moved them.
func (s *Survey) findSecrets() *aliases {
	var places []string
	there := map[string]bool{}
	for _, section := range []string{"secret folders", "secret files", "secret settings"} {
		for _, pattern := range lists()[section].patterns {
			if pattern = strings.TrimPrefix(pattern, "~/"); pattern[0] != '.' || isWild(pattern) {
				continue
			}
			first, _, _ := strings.Cut(pattern, "/")
			if _, asked := there[first]; !asked {
				_, err := os.Lstat(filepath.Join(s.home, first))
				there[first] = err == nil
			}
			path := filepath.Join(s.home, pattern)
			if there[first] {
				places = append(places, path)
			}
			for _, a := range s.moved() {
				if Within(path, a.path) {
					places = append(places, a.real+path[len(a.path):])
				}
			}
		}
	}
	found := s.newAliases(lists()["secret linked"].patterns)
	// Keys lie near the top of their folders, whereas a browser's profile is large.
	found.search(places, 2, func(folder string) bool {
		n := s.name(folder)
		return len(n) > 2 && !slices.Contains([]string{".ssh", ".gnupg", ".aws", ".password-store"}, n[1]) && !lists()["secret folders"].is(n)
	})
	return found
}
