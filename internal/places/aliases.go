package places

import (
	"io/fs"
	"os"
	"path/filepath"
)

// maxSearched bounds the entries of one search for links.
const maxSearched = 20_000

// alias is another path to what lies at real.
type alias struct{ real, path string }

// aliases knows the links that lead from listed places to files elsewhere, as into a repository of dot-files.
type aliases struct {
	home  string
	links []alias
	// files holds the listed places' files, and inodes those with several names, once one is asked about.
	files  []string
	inodes map[inode][]string
	// nearby holds the names to look for in each folder above a path, and searched the folders where that is done.
	nearby   []string
	searched map[string]bool
}

type inode struct{ device, number uint64 }

// sharedInode identifies a regular file that has more than one name.
func sharedInode(info fs.FileInfo) (inode, bool) {
	if info == nil || !info.Mode().IsRegular() {
		return inode{}, false
	}
	return inodeOf(info)
}

// add takes a listed place, if it is there.
func (a *aliases) add(path string) (info fs.FileInfo) {
	if _, err := os.Lstat(path); err != nil {
		return nil
	}
	a.addLink(path)
	info, _ = os.Stat(path) // a link may lead to a file that is yet to be made
	if info != nil && info.Mode().IsRegular() {
		a.files = append(a.files, path)
	}
	return info
}

func (a *aliases) addLink(path string) {
	// A link to the home folder would make a listed place of everything.
	if resolved := Resolve(path); resolved != path && !Within(a.home, resolved) {
		a.links = append(a.links, alias{resolved, path})
	}
}

// search adds places and what they hold to a depth, nearest first.
func (a *aliases) search(places []string, depth int, skip func(path string) bool) {
	var folders []string
	for _, place := range places {
		if info := a.add(place); info != nil && info.IsDir() {
			folders = append(folders, place)
		}
	}
	for left := maxSearched; depth > 0; depth-- {
		var next []string
		for _, folder := range folders {
			if left <= 0 || skip(folder) {
				continue
			}
			entries, _ := os.ReadDir(folder) // what guard cannot list, it knows by name alone
			left -= len(entries)
			for _, entry := range entries {
				switch path := filepath.Join(folder, entry.Name()); {
				case entry.IsDir():
					next = append(next, path)
				case entry.Type().IsRegular():
					a.files = append(a.files, path)
				case entry.Type() == fs.ModeSymlink:
					if info := a.add(path); info != nil && info.IsDir() && !Within(a.home, Resolve(path)) {
						next = append(next, path)
					}
				}
			}
		}
		folders = next
	}
}

// of gives a resolved path and the known paths that lead to the same file.
func (a *aliases) of(resolved string, info fs.FileInfo) []string {
	for folder := filepath.Dir(resolved); !a.searched[folder]; folder = filepath.Dir(folder) {
		a.searched[folder] = true
		for _, name := range a.nearby {
			a.add(filepath.Join(folder, name))
		}
	}
	paths := []string{resolved}
	for _, link := range a.links {
		if Within(resolved, link.real) {
			paths = append(paths, link.path+resolved[len(link.real):])
		}
	}
	if id, shared := sharedInode(info); shared {
		for _, file := range a.files {
			info, _ := os.Stat(file) // it has just gone
			if other, shared := sharedInode(info); shared {
				a.inodes[other] = append(a.inodes[other], file)
			}
		}
		a.files = nil
		paths = append(paths, a.inodes[id]...)
	}
	return paths
}

func (s *Survey) newAliases(nearby []string) *aliases {
	return &aliases{home: s.home, nearby: nearby, searched: map[string]bool{}, inodes: map[inode][]string{}}
}
