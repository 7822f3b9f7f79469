package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"guard/internal/desktop/atspi"
	"guard/internal/places"
)

// This file is what setup writes, for the programs that are started later.

// addition puts a text into one of the user's files.
type addition struct {
	path, purpose string
	add           func(before text) (after text, added string)
}

const (
	blockStart = "# Added by guard setup; `guard setup --undo` takes it out.\n"
	blockEnd   = "# End of guard setup.\n"
)

// withBlock appends lines to a file.
func withBlock(before text, lines []string) (text, string) {
	own, block := string(before.Content), blockStart+strings.Join(lines, "\n")+"\n"+blockEnd
	if strings.Contains(own, block) { // it came with dotfiles from another machine
		return before, ""
	}
	if own != "" && !strings.HasSuffix(own, "\n") {
		block = "\n" + block
	}
	return textOf(own + block), block
}

func wantedAdditions() (all []addition, notes []string, err error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, nil, err
	}
	variables := slices.Clone(atspi.Variables)
	if atspi.HasGTK2Modules() {
		variables = append(variables, "GTK_MODULES=${GTK_MODULES:+$GTK_MODULES:}"+atspi.GTK2Modules)
		all = append(all, addition{filepath.Join(home, ".gtkrc-2.0"), "GTK 2 programs such as GIMP", withGTK2Modules})
	} else {
		notes = append(notes, "For GTK 2 programs such as GIMP 2, install libatk-adaptor and libgail-common, and run this again.")
	}
	var exports []string
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		exports = append(exports, "export "+name+`="`+value+`"`)
	}
	// Debian's sessions read the one, and other systems' display managers the other.
	loginScript := ".xprofile"
	if places.Exists("/etc/X11/Xsession.d/40x11-common_xsessionrc") {
		loginScript = ".xsessionrc"
	}
	all = append(all, addition{
		filepath.Join(home, loginScript), "your next X11 login",
		func(before text) (text, string) { return withBlock(before, exports) },
	}, addition{
		filepath.Join(xdg.ConfigHome, "environment.d", "90-guard-accessibility.conf"), "your next login, where systemd starts the desktop",
		func(before text) (text, string) { return withBlock(before, variables) },
	})
	return append(all, menuEntries(atspi.JavaJar)...), notes, nil
}

// withGTK2Modules needs no new login. The last such setting counts, so it repeats the user's own modules.
func withGTK2Modules(before text) (text, string) {
	modules := atspi.GTK2Modules
	for _, setting := range regexp.MustCompile(`(?m)^\s*gtk[-_]modules\s*=\s*"([^"\n]+)"`).FindAllSubmatch(before.Content, -1) {
		if modules = string(setting[1]); !strings.HasSuffix(modules, atspi.GTK2Modules) {
			modules += ":" + atspi.GTK2Modules
		}
	}
	return withBlock(before, []string{`gtk-modules = "` + modules + `"`})
}

// execLine is a desktop entry's command: its key, the program with any env before it, and the arguments.
var execLine = regexp.MustCompile(`(?m)^(Exec *= *)((?:\S*\benv +(?:\w+=\S* +|"\w+=[^"\n]*" +)*)?(?:"[^"\n]*"|\S+))(.*)$`)

// menuEntries covers what no variable can turn on for a whole session. The user's own entry hides the system's.
func menuEntries(javaJar string) (all []addition) {
	const purpose = "the menu to start that program with"
	var seen []string
	for _, dir := range slices.Concat([]string{xdg.DataHome}, xdg.DataDirs) {
		for _, name := range namesIn(filepath.Join(dir, "applications")) {
			entry, err := readText(filepath.Join(dir, "applications", name))
			first := execLine.FindStringSubmatch(string(entry.Content))
			if err != nil || !strings.HasSuffix(name, ".desktop") || slices.Contains(seen, name) {
				continue
			}
			if seen = append(seen, name); first == nil {
				continue
			}
			// An entry that an earlier setup changed has env and Java's variable first, which this passes over.
			program, err := exec.LookPath(commandIn(first[2]))
			own := filepath.Join(xdg.DataHome, "applications", name)
			switch {
			case err != nil:
			case isChromium(program):
				all = append(all, addition{own, purpose, entryEditor(name, first[2], "", " "+atspi.ChromiumFlag)})
			case places.Exists(javaJar) && runsOnWrappedJava(program):
				all = append(all, addition{own, purpose, entryEditor(name, first[2], "env "+atspi.JavaWrapper+" ", "")})
			}
		}
	}
	return all
}

// entryEditor puts a text before or after the program, in each command of the user's entry or of a copy of the system's.
func entryEditor(name, program, prefix, suffix string) func(text) (text, string) {
	return func(before text) (text, string) {
		entry := before
		for _, dir := range xdg.DataDirs {
			if !entry.Exists {
				entry, _ = readText(filepath.Join(dir, "applications", name)) // the next folder may have it
			}
		}
		content, added := string(entry.Content), prefix+suffix
		if !entry.Exists || strings.Contains(content, added) {
			return before, ""
		}
		return textOf(execLine.ReplaceAllStringFunc(content, func(line string) string {
			part := execLine.FindStringSubmatch(line)
			if commandIn(part[2]) != commandIn(program) {
				return line
			}
			return part[1] + prefix + part[2] + suffix + part[3]
		})), added
	}
}

// isChromium is true of the browsers and Electron programs that are built on it. A script may stand in front of one.
func isChromium(program string) bool {
	dir, name := filepath.Dir(places.Resolve(program)), filepath.Base(program)
	folders := []string{dir, filepath.Dir(dir), "/usr/lib/" + name, "/usr/lib64/" + name, "/usr/share/" + name, "/opt/" + name}
	return slices.ContainsFunc(folders, func(folder string) bool { return places.Exists(filepath.Join(folder, "resources.pak")) })
}

// runsOnWrappedJava is true of a Java that has the wrapper, and of a script that starts the one on PATH if that has it.
func runsOnWrappedJava(program string) bool {
	startsJava := regexp.MustCompile(`(?m)^\s*(exec\s+)?((/usr/bin/)?java|run_java|run_jar)\s`)
	if script := readHead(program); strings.HasPrefix(script, "#!") && startsJava.MatchString(script) {
		program, _ = exec.LookPath("java") // without one it is no Java's path
	}
	program = places.Resolve(program)
	return filepath.Base(program) == "java" && places.Exists(filepath.Join(program, "../../lib/libatk-wrapper.so"))
}
