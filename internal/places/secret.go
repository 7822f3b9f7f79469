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

	"guard/internal/safetext"
)

const (
	// firstBytes is how far into any file a key is looked for, and mostBytes is more than any file of settings or certificates.
	firstBytes = 4096
	mostBytes  = 1 << 20
)

var (
	privateKey = lazily(`\A(\s*(#.*\n|-----BEGIN EC PARAMETERS(?s:.*)|Bag Attributes(?s:.*)))*\s*` +
		`(-----BEGIN [A-Z0-9 ]*PRIVATE KEY|---- BEGIN SSH2 ENCRYPTED PRIVATE KEY|-----BEGIN OpenVPN Static key|PuTTY-User-Key-File-|AGE-SECRET-KEY-1|` +
		`\(\d*:?(protected-)?private-key|\{(?s:.*)"private_key"\s*:\s*"-----BEGIN)`)
	// keyWithin wants a heading on a line of its own, with a body or after a certificate, since prose and code about keys have headings too.
	keyWithin = lazily(`(?m)^[ \t]*-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----\s*\n(.*: .*\n)*\s*[A-Za-z0-9+/]{40}|` +
		`^-----END CERTIFICATE-----\s*^-----BEGIN [A-Z0-9 ]*PRIVATE KEY`)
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
	isKey := false
	for _, n := range withOriginals(names) {
		switch excepted := l["secret except"].holds(n); {
		case !excepted && l["secret folders"].holds(n):
			return true
		case isFolder:
		case !excepted && l["secret files"].is(n),
			l["secret settings"].is(n) && WrittenSecret(begin(resolved, info, mostBytes)):
			return true
		case !excepted && l["secret keys"].is(n) && !public(begin(resolved, info, mostBytes)):
			isKey = true
		}
	}
	return (isKey || holdsKey(resolved, info)) && !s.published(resolved, info)
}

// withOriginals adds the names of the files that these may be backups of.
func withOriginals(names []name) []name {
	for _, n := range names {
		last := n[len(n)-1]
		if original := originalOf(last); original != last && original != "" {
			names = append(names, append(slices.Clone(n[:len(n)-1]), original))
		}
	}
	return names
}

// copyMarks are what people and editors add to the name of a copy, besides numbers.
var copyMarks = []string{"", "bak", "backup", "old", "orig", "save", "saved", "copy", "tmp", "swp", "swo"}

func originalOf(file string) string {
	for file = strings.Trim(file, "#"); ; {
		file = strings.TrimRight(file, "~)")
		at := strings.LastIndexAny(file, "._- (")
		if at <= 0 || !slices.Contains(copyMarks, strings.ToLower(strings.TrimRight(file[at+1:], "0123456789"))) {
			return file
		}
		file = file[:at]
	}
}

func holdsKey(path string, info fs.FileInfo) bool {
	text := safetext.Decode(begin(path, info, firstBytes))
	if bytes.Contains(text, []byte("-----END CERTIFICATE")) { // a key may follow a chain of any length
		text = safetext.Decode(begin(path, info, mostBytes))
	}
	return bytes.HasPrefix(text, vaultMagic) || mentionsKey(text) && (privateKey().Match(text) || keyWithin().Match(text))
}

// published is true of a key that everyone who has the code has too: an installed package's, or one that git tracks among a project's tests.
func (s *Survey) published(resolved string, info fs.FileInfo) bool {
	if info == nil {
		return false
	} else if lists()["secret packages"].holds(s.name(filepath.Dir(resolved))) {
		return true
	}
	for root := filepath.Dir(resolved); root != "/"; root = filepath.Dir(root) {
		if _, err := os.Lstat(root + "/.git"); err == nil {
			inside := resolved[len(root)+1:]
			return lists()["secret tests"].holds(strings.Split(inside, "/")) && bytes.Contains(s.gitIndex(root), append([]byte{byte(len(inside))}, inside+"\x00"...))
		}
	}
	return false
}

// gitIndex lists the tracked files, each after its length and before a NUL. One that is compressed or unreadable seems to list none.
func (s *Survey) gitIndex(root string) []byte {
	const most = 64 << 20
	if _, read := s.indexes[root]; !read {
		folder := root + "/.git"
		info, _ := os.Stat(folder)                                                                                      // begin takes nil
		if moved, ok := strings.CutPrefix(strings.TrimSpace(string(begin(folder, info, firstBytes))), "gitdir: "); ok { // a worktree or a submodule
			if folder = moved; !filepath.IsAbs(moved) {
				folder = filepath.Join(root, moved)
			}
		}
		info, _ = os.Stat(folder + "/index")
		s.indexes[root] = begin(folder+"/index", info, most)
	}
	return s.indexes[root]
}

// WrittenSecret reports whether a file of settings has a password or a token in it.
func WrittenSecret(settings []byte) bool { return writtenSecret().Match(settings) }

// mentionsKey spares most files the patterns. Each part begins with a rare byte, which makes the search fast.
func mentionsKey(text []byte) bool {
	return slices.ContainsFunc([]string{"KEY", "Key-File", "Static key", "-key", `_key"`}, func(part string) bool {
		return bytes.Contains(text, []byte(part))
	})
}

// public reports whether a file named as a key holds only public ones, or is a Keynote presentation.
func public(text []byte) bool {
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	return !has("PRIVATE KEY") && (has("CERTIFICATE-----") || has("CERTIFICATE REQUEST-----") || has("PUBLIC KEY-") || has("PUBLIC KEY ") || has("PARAMETERS-----") || has("X509 CRL") || bytes.HasPrefix(text, []byte("PK\x03\x04")))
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
