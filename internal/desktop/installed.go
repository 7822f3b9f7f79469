package desktop

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"
)

// Installed gives the command of each application that the system's menus offer, by name.
func Installed() map[string][]string {
	commands := map[string][]string{}
	for _, path := range entryFiles(xdg.DataDirs) {
		if p, ok := readEntry(path); ok && commands[p.entry] == nil {
			commands[p.entry] = p.arguments
		}
	}
	return commands
}

func entryFiles(dataDirs []string) (paths []string) {
	for _, dir := range dataDirs {
		files, _ := os.ReadDir(filepath.Join(dir, "applications")) // most data directories have none
		for _, file := range files {
			if strings.HasSuffix(file.Name(), ".desktop") {
				paths = append(paths, filepath.Join(dir, "applications", file.Name()))
			}
		}
	}
	return paths
}
