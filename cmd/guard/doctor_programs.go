package main

import (
	"cmp"
	"context"
	"database/sql"
	"debug/elf"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/adrg/xdg"
	"github.com/google/shlex"
	"gopkg.in/ini.v1"

	"guard/internal/desktop"
	"guard/internal/safetext"
	"guard/internal/store"
	"guard/policy"
)

// program is what this machine knows of one name.
type program struct {
	// path is where PATH or a desktop entry finds it, and pid one of its processes.
	path string
	pid  int
	// standsFor is the program of the desktop entry that has this id or title.
	standsFor string
	// inMenu and browser are what its desktop entry says.
	inMenu, browser bool
	// The log has seen it as a command, as the owner of a window, or showing a web page.
	ran, ownedWindow, showedPage bool
}

// machine holds names in the form that they are compared in. What it cannot read, it does not know.
type machine struct {
	programs map[string]*program
	agents   []string
}

func surveyMachine(ctx context.Context, database string) *machine {
	m := &machine{programs: map[string]*program{}}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		for _, name := range namesIn(dir) {
			if p := m.named(name); p.path == "" {
				p.path = filepath.Join(dir, name)
			}
		}
	}
	for _, dir := range append([]string{xdg.DataHome}, xdg.DataDirs...) {
		for _, name := range namesIn(filepath.Join(dir, "applications")) {
			m.readEntry(filepath.Join(dir, "applications", name))
		}
	}
	for _, dir := range []string{
		"/Applications", "/System/Applications", "/System/Applications/Utilities", "/System/Library/CoreServices",
	} {
		for _, name := range namesIn(dir) {
			if title, isBundle := strings.CutSuffix(name, ".app"); isBundle {
				*m.named(title) = program{inMenu: true}
			}
		}
	}
	for _, name := range namesIn("/proc") {
		if pid, err := strconv.Atoi(name); err == nil {
			m.named(desktop.ProgramName(pid)).pid = pid
		}
	}
	_ = m.readLog(ctx, database) // a broken store has a finding of its own
	delete(m.programs, "")
	return m
}

func namesIn(dir string) (names []string) {
	files, _ := os.ReadDir(dir) // most of the folders that are tried do not exist
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}

func (m *machine) named(name string) *program {
	name = policy.FoldName(name)
	if m.programs[name] == nil {
		m.programs[name] = &program{}
	}
	return m.programs[name]
}

func (m *machine) readEntry(path string) {
	id, isEntry := strings.CutSuffix(filepath.Base(path), ".desktop")
	if !isEntry {
		return
	}
	file, err := ini.LoadSources(ini.LoadOptions{
		IgnoreInlineComment: true, IgnoreContinuation: true, PreserveSurroundedQuote: true, KeyValueDelimiters: "=",
	}, []byte(readHead(path)))
	if err != nil {
		return
	}
	value := func(key string) string { return file.Section("Desktop Entry").Key(key).Value() }
	binary := commandIn(value("Exec"))
	if binary == "" {
		return
	}
	if filepath.Base(binary) == "flatpak" {
		_, after, _ := strings.Cut(value("Exec"), "--command=")
		binary, _, _ = strings.Cut(cmp.Or(after, id), " ")
	}
	p := m.named(filepath.Base(binary))
	p.inMenu = p.inMenu || value("Terminal") != "true"
	p.browser = p.browser || strings.Contains(value("Categories"), "WebBrowser")
	if p.path == "" && filepath.IsAbs(binary) {
		p.path = binary
	}
	for _, alias := range []string{id, value("Name")} {
		if other := m.named(alias); other != p {
			other.standsFor = policy.FoldName(filepath.Base(binary))
		}
	}
}

// commandIn gives the program of a command line, past env and its settings.
func commandIn(line string) string {
	words, _ := shlex.Split(line) // a line with an open quote has no more words
	if len(words) > 2 && words[0] == "-a" {
		words = words[2:]
	}
	for _, word := range words {
		if filepath.Base(word) != "env" && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}

// readLog looks only at the newest rows, so that a long log does not hold it up.
func (m *machine) readLog(ctx context.Context, database string) error {
	db, err := store.OpenToRead(database)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Read(ctx, func(tx *sql.Tx) error {
		rows, err := tx.QueryContext(ctx, `SELECT DISTINCT ifnull(body ->> 'agent', ''), ifnull(body ->> 'app', ''),
			ifnull(body ->> 'operation', ''), ifnull(body ->> 'web_origin', '') != ''
			FROM log WHERE seq > (SELECT max(seq) FROM log) - 40000 AND +kind = 'intent' AND json_valid(body)`)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var agent, app, operation string
			var onPage bool
			if err := rows.Scan(&agent, &app, &operation, &onPage); err != nil {
				return err
			}
			m.noteIntent(agent, app, operation, onPage)
		}
		return rows.Err()
	})
}

func (m *machine) noteIntent(agent, app, operation string, onPage bool) {
	switch operation {
	case "grant", "revoke": // these only repeat what somebody typed
		return
	case "shell":
		for name := range strings.SplitSeq(app, ",") {
			m.named(name).ran = true
		}
	case "launch":
		m.named(app)
	default:
		p := m.named(app)
		p.ownedWindow, p.showedPage = true, p.showedPage || onPage
	}
	m.agents = append(m.agents, policy.FoldName(agent))
}

// readHead gives the beginning of a regular file, or nothing.
func readHead(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, 256<<10))
	return string(safetext.Decode(data))
}

// windowOwner follows a name through desktop entries, links and scripts to the process that owns its
// windows. It gives the name that it got to, and sure is false if a script hides the rest of the way.
func (m *machine) windowOwner(name string) (process string, sure bool) {
	shellScript := regexp.MustCompile(`^#![^\n]*\b(ba|da|z)?sh\b`)
	lastExec := regexp.MustCompile(`(?ms).*^\s*exec +([^\n<>&]+)`)
	const maxHops = 8
	for range maxHops {
		p := m.named(name)
		text := readHead(p.path)
		target, err := filepath.EvalSymlinks(p.path)
		switch {
		case p.ownedWindow:
			return name, true
		case policy.ProcessOf(name) != "":
			return policy.ProcessOf(name), true
		case p.path == "" && p.pid == 0 && p.standsFor != "":
			name = p.standsFor
			continue
		case shellScript.MatchString(text):
			target = ""
			if line := lastExec.FindStringSubmatch(text); line != nil {
				target = commandIn(line[1])
			}
			if target == "" || strings.Contains(filepath.Base(target), "$") {
				return name, p.pid != 0 || hasOwnBinary(name)
			}
		case strings.HasPrefix(text, "#!") || p.path == "" || err != nil: // any other script is named as it was called
			return name, true
		}
		next := policy.FoldName(filepath.Base(target))
		if next == name {
			return name, true
		}
		name = next
		if filepath.IsAbs(target) && readHead(target) != "" {
			m.named(name).path = target
		}
	}
	return name, false
}

func hasOwnBinary(name string) bool {
	return slices.ContainsFunc([]string{"/usr/lib", "/usr/lib64", "/usr/share", "/opt"}, func(dir string) bool {
		return readHead(filepath.Join(dir, name, name)) != ""
	})
}

// uses reports whether a program links, has loaded or, as a script, mentions one of the libraries.
func (p *program) uses(libraries ...string) bool {
	text := readHead(p.path)
	if !strings.HasPrefix(text, "#!") {
		text = ""
	}
	if file, err := elf.Open(p.path); err == nil {
		linked, _ := file.ImportedLibraries() // a static program has none
		text = strings.Join(linked, " ")
		_ = file.Close()
	}
	loaded, _ := os.ReadFile("/proc/" + strconv.Itoa(p.pid) + "/maps") // it may have ended, or be another user's
	text += string(loaded)
	return slices.ContainsFunc(libraries, func(library string) bool { return strings.Contains(text, library) })
}

func (p *program) hasWindows() bool {
	return p.ownedWindow || p.inMenu || p.uses(
		"libX11", "libxcb", "libwayland", "libgtk", "libadwaita", "libQt", "libSDL", "libwx", "libfltk", "libtk",
		"gi.repository", "tkinter", "PyQt", "PySide", "import wx", "electron", "wish")
}

func (p *program) showsPages() bool {
	return p.showedPage || p.browser || p.uses("webkit", "WebKit", "WebEngine", "libnss3", "libxul", "libcef", "electron")
}
