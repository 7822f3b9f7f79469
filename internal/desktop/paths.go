package desktop

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/places"
	"guard/internal/proc"
)

// This file turns the names that people and programs write into paths.

// elsewhere stands for a folder that is not on this machine or is not known, so that a name can still be judged.
const elsewhere = "/…"

// pathReader reads names as one program would.
type pathReader struct{ proc.Environment }

func pathReaderOf(pid int) pathReader { return pathReader{proc.EnvironmentOf(pid)} }

func (n pathReader) home() string { return cmp.Or(n.Get("HOME"), os.Getenv("HOME")) }

func (n pathReader) dataHome() string {
	return cmp.Or(n.Get("XDG_DATA_HOME"), filepath.Join(n.home(), ".local/share"))
}

// fromURI gives the path in a URI. Another machine's is taken for this one's, which it may be.
func (n pathReader) fromURI(text string) (path string, local, ok bool) {
	scheme, rest, ok := strings.Cut(text, ":/")
	if !ok || scheme == "" || strings.ContainsAny(scheme, "/ ") {
		return "", false, false
	}
	if afterHost, hasHost := strings.CutPrefix(rest, "/"); hasHost {
		_, rest, _ = strings.Cut(afterHost, "/")
	}
	if decoded, err := url.PathUnescape(rest); err == nil {
		rest = decoded
	}
	switch scheme = strings.ToLower(scheme); scheme[strings.LastIndexByte(scheme, ':')+1:] {
	case "file", "admin":
		return "/" + rest, true, true
	case "trash":
		return filepath.Join(n.dataHome(), "Trash/files", rest), true, true
	default:
		return "/" + rest, false, true
	}
}

// readings gives every path that a typed name may mean, since toolkits differ. A relative one needs folders.
func (n pathReader) readings(text string, folders []string) (paths []string) {
	spellings := []string{text, strings.TrimSpace(text)}
	if strings.HasPrefix(text, "$") {
		spellings = append(spellings, os.Expand(text, n.Get))
	}
	if quoted := strings.Split(text, `"`); len(quoted) > 2 {
		for i := 1; i < len(quoted); i += 2 {
			spellings = append(spellings, quoted[i])
		}
	}
	if _, _, isURI := n.fromURI(text); isURI && strings.ContainsAny(text, "?#") {
		spellings = append(spellings, text[:strings.IndexAny(text, "?#")])
	}
	add := func(path string) {
		// After a link, .. means one thing to a toolkit and another to the kernel.
		if paths = append(paths, filepath.Clean(path)); strings.Contains(path, "/../") {
			paths = append(paths, path)
		}
	}
	for _, spelling := range spellings {
		if path, _, ok := n.fromURI(spelling); ok {
			add(path)
		} else if path := n.expandHome(spelling); filepath.IsAbs(path) {
			add(path)
		} else if spelling != "" {
			for _, folder := range folders {
				add(folder + "/" + spelling)
			}
		}
	}
	return distinct(paths)
}

func (n pathReader) expandHome(text string) string {
	first, _, _ := strings.Cut(text, "/")
	if first == "~" {
		return n.home() + text[1:]
	}
	if name, ok := strings.CutPrefix(first, "~"); ok {
		if account, err := user.Lookup(name); err == nil {
			return account.HomeDir + text[len(first):]
		}
	}
	return text
}

// bookmarks lists the local paths in a file of the data folder, such as the recent files or KDE's places.
func (n pathReader) bookmarks(name string) (paths []string) {
	var file struct {
		Bookmarks []struct {
			Href string `xml:"href,attr"`
		} `xml:"bookmark"`
	}
	data, _ := os.ReadFile(filepath.Join(n.dataHome(), name))
	_ = xml.Unmarshal(data, &file) // there may be none
	for _, bookmark := range file.Bookmarks {
		if path, local, _ := n.fromURI(bookmark.Href); local {
			paths = append(paths, filepath.Clean(path))
		}
	}
	return paths
}

// recent lists the recent files of a name.
func (n pathReader) recent(name string) []string {
	named := func(path string) bool { return filepath.Base(path) == name && places.Exists(path) }
	return filter(n.bookmarks("recently-used.xbel"), named)
}

// mentioned lists the files whose paths a text holds, among whatever else.
func (n pathReader) mentioned(text string) (paths []string) {
	const longest, around = 1024, " \t\n'\"‘’“”„«»[]()<>=;|&,"
	text = text[:min(len(text), longest)]
	for start := range len(text) {
		begins := start == 0 || strings.ContainsAny(lastRune(text[:start]), around)
		if rest := text[start:]; !begins || rest[0] != '/' && rest[0] != '~' && !strings.HasPrefix(rest, "file:") {
			continue
		}
		// A path may hold spaces and quotes, so the longest that is there wins.
		for end := len(text); end > start; end = strings.LastIndexAny(text[:end], around) {
			if found := filter(n.readings(text[start:end], nil), places.Exists); len(found) > 0 {
				paths = append(paths, found...)
				break
			}
		}
	}
	return distinct(paths)
}

func lastRune(text string) string {
	runes := []rune(text[max(0, len(text)-4):])
	return string(runes[len(runes)-1])
}

func workingFolder(pid int) string {
	folder, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
	return cmp.Or(folder, elsewhere)
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}

// distinct keeps the order.
func distinct[T comparable](all []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(all, func(one T) bool {
		defer func() { seen[one] = true }()
		return seen[one]
	})
}

func used(use action.Use, paths ...string) (files []action.File) {
	for _, path := range paths {
		files = append(files, action.File{Path: path, Use: use})
	}
	return files
}

// visited is what opening paths does: a folder is only listed.
func visited(paths ...string) (files []action.File) {
	for _, path := range paths {
		if places.IsFolder(path) {
			files = append(files, used(action.Browsed, path)...)
		} else {
			files = append(files, used(action.Opened, path)...)
		}
	}
	return files
}

// within gives the path of each name in each folder, and an empty path if either is not known.
func within(folders []string, names ...string) (paths []string) {
	for _, name := range names {
		for _, folder := range folders {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	if len(paths) == 0 {
		return []string{""}
	}
	return paths
}

func baseNames(paths []string) (names []string) {
	for _, path := range paths {
		if path != "" {
			names = append(names, filepath.Base(path))
		}
	}
	return names
}
