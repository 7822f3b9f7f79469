package desktop

import (
	"archive/tar"
	"archive/zip"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"guard/internal/places"
)

var archiveEndings = []string{".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz2", ".xz", ".txz", ".zst", ".7z", ".rar"}

// unpacked lists the names that extracting an archive makes in a folder, beside those that it may gather them under.
// A new folder's own contents run no more than a pasted one's do, so they are listed only if it is there already.
func unpacked(archive, folder string) (paths []string) {
	names, ok := archiveNames(archive)
	if !ok {
		return []string{""}
	}
	stem, _, _ := strings.Cut(filepath.Base(archive)[1:], ".")
	for _, name := range append(names, filepath.Base(archive)[:1]+stem) {
		top, _, _ := strings.Cut(strings.TrimPrefix(filepath.Clean(name), "/"), "/")
		if top != "." && places.Exists(filepath.Join(folder, top)) {
			top = name
		}
		if path := filepath.Join(folder, top); path != folder {
			paths = append(paths, path)
		}
	}
	return distinct(paths)
}

func archiveNames(path string) (names []string, ok bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	if packed, err := zip.OpenReader(path); err == nil {
		defer packed.Close()
		for _, file := range packed.File {
			names = append(names, file.Name)
		}
		return names, len(names) <= maxEntries
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	const mostBytes = 256 << 20
	var stream io.Reader = file
	switch filepath.Ext(path) {
	case ".gz", ".tgz":
		if stream, err = gzip.NewReader(file); err != nil {
			return nil, false
		}
	case ".bz2", ".tbz2":
		stream = bzip2.NewReader(file)
	}
	limited := &io.LimitedReader{R: stream, N: mostBytes}
	for packed := tar.NewReader(limited); len(names) <= maxEntries; {
		header, err := packed.Next()
		if err != nil {
			return names, errors.Is(err, io.EOF) && limited.N > 0 && len(names) > 0
		}
		names = append(names, header.Name)
	}
	return nil, false
}
