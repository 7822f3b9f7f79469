package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"guard/internal/authority"
	"guard/internal/safetext"
	"guard/internal/store"
)

// strayFiles finds files that may have been meant as the policy. Once there is one,
// backups of it and files outside guard's own folders are taken to be deliberate.
func strayFiles(paths store.Paths) (doubts []doubt) {
	inUse, err := os.Stat(paths.Policy)
	system, _ := os.Stat(authority.SystemPolicy)
	missing := err != nil
	folders := []string{filepath.Dir(paths.Policy), paths.StateDir}
	var outside []string
	if missing {
		outside = []string{
			filepath.Dir(folders[0]), xdg.ConfigHome, xdg.DataHome, xdg.StateHome,
			xdg.Home, filepath.Join(xdg.Home, ".config"), "/etc",
		}
	}
	for _, parent := range slices.Concat(folders, outside) {
		for _, name := range namesIn(parent) {
			namedGuard := safetext.Slip(strings.ToLower(strings.TrimPrefix(name, ".")), "guard")
			if namedGuard || slices.Contains(folders[:2], parent) && resembles(name, "policy", "policies", "config", "conf") {
				folders = append(folders, filepath.Join(parent, name))
			}
		}
	}
	var files []string
	for _, folder := range folders {
		for _, name := range namesIn(folder) {
			if passesForPolicy(name, missing) {
				files = append(files, filepath.Join(folder, name))
			}
		}
	}
	for _, folder := range outside {
		for _, name := range []string{"policy.toml", "guard.toml", ".guard.toml", "guard-policy.toml"} {
			files = append(files, filepath.Join(folder, name))
		}
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		info, err := os.Stat(file)
		if err == nil && info.Mode().IsRegular() && !os.SameFile(info, inUse) && !os.SameFile(info, system) {
			doubts = append(doubts,
				perhaps("%s is not read: the policy is %s; if it was meant as that, move it there", file, paths.Policy)...)
		}
	}
	return doubts
}

func passesForPolicy(name string, missing bool) bool {
	extension := strings.ToLower(filepath.Ext(name))
	if resembles(name, "policy", "policies") {
		return missing || !isBackup(name)
	}
	isSettings := slices.Contains([]string{".toml", ".yaml", ".yml", ".conf", ".ini"}, extension)
	return isSettings && resembles(name, "guard", "config", "rules", "settings") || missing && extension == ".toml"
}

// resembles reports whether a name begins with one of the words, or a slip for it.
func resembles(name string, words ...string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return len(parts) > 0 && slices.ContainsFunc(words, func(word string) bool {
		return safetext.Slip(parts[0], word) || parts[0] == word+"toml"
	})
}

func isBackup(name string) bool {
	return strings.HasSuffix(name, "~") || slices.Contains([]string{".bak", ".old", ".orig", ".swp", ".tmp"}, filepath.Ext(name))
}
