package desktop

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"guard/risk"
)

// installedName is what the system's menus call a window's program; empty if that is not sure. An entry counts only
// if it starts that very program. The window's class, which a launch may choose, only picks among those that do.
func (d *Desktop) installedName(w Window, program string) string {
	executable, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", w.PID)) // then the name alone must match
	if owner, ok := OwnerOf(d.display, w); ok && owner.PID == w.PID {
		w = owner
	}
	if w.Kind == NoWindow || ProgramName(w.PID) != program {
		return ""
	}
	program = strings.TrimSuffix(strings.TrimSuffix(program, "-bin"), ".bin") // as a launcher calls what it starts
	return nameAmong(systemEntries(), program, executable, d.display.Class(w))
}

// systemEntries leaves out the user's own, which an agent could write.
func systemEntries() []string {
	home, _ := os.UserHomeDir() // without a home there is nothing to leave out
	return entryFiles(filter(xdg.DataDirs, func(dir string) bool { return home == "" || home == "/" || !strings.HasPrefix(dir, home+"/") }))
}

func nameAmong(entries []string, program, executable string, class []string) string {
	names := append([]string{program}, class...)
	isNamesake := func(entry string) bool {
		id := strings.TrimSuffix(filepath.Base(entry), ".desktop")
		last := id[strings.LastIndex(id, ".")+1:]
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, id) || strings.EqualFold(name, last) })
	}
	// A suite's launcher lies beside the program that it starts, in a folder of their own.
	folder := filepath.Dir(executable)
	isPrivate := executable != "" && !slices.Contains([]string{"bin", "sbin", "games", "libexec"}, filepath.Base(folder))
	for _, entry := range filter(entries, isNamesake) {
		p, ok := readEntry(entry)
		file, _ := filepath.EvalSymlinks(p.path) // without it the link's name must match
		// An entry for `xterm -e top` is not xterm's.
		passesOn := ok && slices.ContainsFunc(p.arguments[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
		startsIt := filepath.Base(p.path) == program || filepath.Base(file) == program || isPrivate && filepath.Dir(file) == folder
		if ok && startsIt && !passesOn {
			return p.entry
		}
	}
	for _, entry := range entries {
		// Parsing them all, with their translations, would hold up the prompt.
		if text, _ := os.ReadFile(entry); !bytes.Contains(text, []byte(program)) {
			continue
		}
		if p, ok := readEntry(entry); ok && len(p.arguments) == 1 && filepath.Base(p.path) == program {
			return p.entry
		}
	}
	return ""
}

// categoriesOf gives those of the entry that bears the program's name and starts it.
func categoriesOf(program string) []string {
	if program == "" || !risk.Unlisted.Has(program) {
		return nil
	}
	for _, entry := range systemEntries() {
		if id := strings.ToLower(filepath.Base(entry)); !strings.HasSuffix("."+id, "."+strings.ToLower(program)+".desktop") {
			continue
		}
		if p, ok := readEntry(entry); ok && filepath.Base(p.path) == program {
			return p.categories
		}
	}
	return nil
}
