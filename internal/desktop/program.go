package desktop

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"
	"github.com/google/shlex"
	"gopkg.in/ini.v1"

	"guard/action"
)

// program is what a launch would start.
type program struct {
	path      string
	arguments []string
	// entry is the name of the installed desktop entry that it comes from, if any.
	entry string
}

func (p program) target() action.Target {
	t := action.Target{App: filepath.Base(p.path), Installed: p.entry != ""}
	t.Role, t.Name = "application", p.entry
	if !t.Installed {
		t.Name = p.path
	}
	return t
}

// findProgram takes a desktop entry's file name, name or program, and else a
// command line, which is split into words and never given to a shell.
func findProgram(request string) (program, error) {
	request = strings.TrimSpace(request)
	if p, ok := findEntry(request); ok {
		return p, nil
	}
	words, err := shlex.Split(request)
	if err != nil || len(words) == 0 {
		return program{}, action.Invalid("the command to launch is empty or has an unclosed quote")
	}
	path, err := exec.LookPath(words[0])
	if err != nil {
		return program{}, action.Invalid("%.80q is neither an installed application nor a program on PATH", words[0])
	}
	path, err = filepath.Abs(path)
	return program{path: path, arguments: words}, err
}

// findEntry reads only the system's entries: with a text editor and ordinary
// clicks, an agent could write one of the user's own.
func findEntry(request string) (program, bool) {
	home, _ := os.UserHomeDir() // without a home there is nothing to leave out
	var byProgram []program
	isSystems := func(dir string) bool { return home == "" || home == "/" || !strings.HasPrefix(dir, home+"/") }
	for _, path := range entryFiles(those(xdg.DataDirs, isSystems)) {
		p, ok := readEntry(path)
		switch {
		case !ok:
		case strings.EqualFold(filepath.Base(path), strings.TrimSuffix(request, ".desktop")+".desktop"),
			strings.EqualFold(p.entry, request):
			return p, true
		case len(p.arguments) == 1 && strings.EqualFold(filepath.Base(p.arguments[0]), request):
			byProgram = append(byProgram, p)
		}
	}
	if len(byProgram) == 0 {
		return program{}, false
	}
	return byProgram[0], true
}

// readEntry accepts what an applications menu would offer and can start by itself.
func readEntry(path string) (program, bool) {
	file, err := ini.LoadSources(ini.LoadOptions{
		IgnoreInlineComment: true, IgnoreContinuation: true, PreserveSurroundedQuote: true, KeyValueDelimiters: "=",
	}, path)
	if err != nil {
		return program{}, false
	}
	entry := file.Section("Desktop Entry")
	value := func(key string) string { return entry.Key(key).Value() }
	withheld := slices.Contains([]string{value("Hidden"), value("NoDisplay"), value("Terminal")}, "true")
	if value("Type") != "Application" || value("Name") == "" || withheld {
		return program{}, false
	}
	words, err := shlex.Split(value("Exec"))
	// Field codes such as %U stand for files, and there are none.
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) == 2 && word[0] == '%' })
	if err != nil || len(words) == 0 {
		return program{}, false
	}
	executable, err := exec.LookPath(words[0])
	return program{path: executable, arguments: words, entry: value("Name")}, err == nil
}
