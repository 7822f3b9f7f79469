package proc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Nothing outside a shell shows what its line holds, or what its words mean. Bash exports both for its
// loadable builtins, so this file reads them there. The offsets are those of its headers, in version 5.

// Editor is an interactive bash's command line.
type Editor struct {
	// Line is what the editor holds, or what it last gave to the shell.
	Line string
	// Ready is set if Return would run Line as a new command: not continue one, answer `read -e` or end a search.
	Ready bool
	// Commands counts those that the shell has begun, and Running is set until the last has ended.
	Commands int
	Running  bool
	// Read counts the bytes that the shell itself has read. Every key adds to it.
	Read int
}

// Bash is all that decides what a line would do in an interactive bash.
type Bash struct {
	Editor
	// Program and Directory are real paths.
	Program, Directory string
	// Aliases holds their texts, and Hashed the paths that it remembers for programs.
	Aliases, Hashed map[string]string
	Functions       []string
	Variables       map[string]Variable
	// Traps is set if it runs something round each command, or after one that fails.
	Traps bool
	// OtherBuiltins is set if one has been switched off, or loaded.
	OtherBuiltins bool
	// Files are those that it holds open, which its commands inherit.
	Files []string
}

// Variable is one that is set.
type Variable struct {
	// Value is empty unless it is Plain.
	Value    string
	Exported bool
	// Plain is false if reading or setting it does more than give or store a text.
	Plain bool
}

// EditorOf reads the command line of process pid.
func EditorOf(pid int) (e Editor, err error) {
	err = inBash(pid, func(m *image) { e = m.editor(pid) })
	return e, err
}

// BashOf reads the state of process pid. It holds only while that is waiting.
func BashOf(pid int) (b Bash, err error) {
	err = inBash(pid, func(m *image) {
		b = Bash{Editor: m.editor(pid), Aliases: map[string]string{}, Hashed: map[string]string{}, Variables: m.variables()}
		m.each(m.pointer(m.address("aliases")), func(name string, alias uint64) { b.Aliases[name] = m.text(alias + pointerSize) })
		m.each(m.pointer(m.address("hashed_filenames")), func(name string, entry uint64) { b.Hashed[name] = m.text(entry) })
		m.each(m.pointer(m.address("shell_functions")), func(name string, _ uint64) { b.Functions = append(b.Functions, name) })
		b.Traps, b.OtherBuiltins = m.traps(), m.otherBuiltins()
		// This shows that the tables were read aright.
		if !strings.HasPrefix(b.Variables["BASH_VERSION"].Value, "5.") {
			m.fail("it is not bash 5")
		}
		if m.editor(pid) != b.Editor {
			m.fail("it is at work")
		}
	})
	var gone error
	b.Program = Program(pid)
	b.Directory, gone = os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
	b.Files = slices.DeleteFunc(OpenFiles(pid), func(path string) bool { return strings.HasPrefix(path, "/dev/") })
	return b, errors.Join(err, gone)
}

// Program is the real path of what a process runs. It is empty for a process that has gone, or is another user's.
func Program(pid int) string {
	path, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	return strings.TrimSuffix(path, " (deleted)") // by an upgrade
}

func inBash(pid int, look func(*image)) error {
	if filepath.Base(Program(pid)) != "bash" || !isLikeUs(pid) {
		return errors.New("cannot read the shell: it is not bash, is another user's, sees other files, or is not on its terminal")
	}
	m, err := openImage(pid)
	if err == nil {
		defer m.memory.Close()
		look(m)
		err = m.err
	}
	if err != nil {
		return fmt.Errorf("cannot read the shell: %w", err)
	}
	return nil
}

// isLikeUs reports whether a path means to a process what it does to this one, and its streams are all one terminal.
func isLikeUs(pid int) bool {
	same := func(a, b string) bool {
		first, err := os.Stat(a)
		second, other := os.Stat(b)
		return err == nil && other == nil && os.SameFile(first, second)
	}
	its, user := fmt.Sprintf("/proc/%d/", pid), fmt.Sprintf("\nUid:\t%d\t%[1]d\t%[1]d\t%[1]d\n", os.Getuid())
	input, _ := os.Readlink(its + "fd/0") // empty if it is closed
	return bytes.Contains(read(pid, "status"), []byte(user)) &&
		same(its+"ns/mnt", "/proc/self/ns/mnt") && same(its+"root", "/") &&
		strings.HasPrefix(input, "/dev/pts/") && same(its+"fd/0", its+"fd/1") && same(its+"fd/0", its+"fd/2")
}

func (m *image) editor(pid int) Editor {
	const (
		// In rl_readline_state: initialised, terminal prepared, reading a command's first key; and what does not matter.
		awaitsKey, whichever = 0x2 | 0x4 | 0x8, 0x2000 | 0x40000 | 0x400000
		keymapEntry          = 2 * pointerSize
	)
	number := func(name string) int { return m.number(m.address(name)) }
	pointer := func(name string) uint64 { return m.pointer(m.address(name)) }
	accepts := func(key uint64) bool {
		entry := pointer("_rl_keymap") + key*keymapEntry
		return m.bytes(entry, 1)[0] == 0 && m.pointer(entry+pointerSize) == m.address("rl_newline")
	}
	e := Editor{
		Line:     string(m.bytes(pointer("rl_line_buffer"), m.count(m.address("rl_end")))),
		Commands: number("current_command_number"), Running: number("executing") != 0,
	}
	isFirstLine := pointer("current_prompt_string") == pointer("ps1_prompt") && number("current_command_line_count") == 0
	e.Ready = !e.Running && isFirstLine && number("parse_and_execute_level") == 0 &&
		number("rl_readline_state")&^whichever == awaitsKey && accepts('\r') && accepts('\n')
	// The process's own count takes in its children's.
	if _, err := fmt.Sscanf(string(read(pid, fmt.Sprintf("task/%d/io", pid))), "rchar: %d", &e.Read); err != nil {
		m.fail("the kernel does not count what it reads")
	}
	return e
}

// each visits the keys and the data of a HASH_TABLE, which may be null.
func (m *image) each(table uint64, visit func(key string, data uint64)) {
	const size, entries, key, data = 8, 12, 8, 16
	if table == 0 {
		return
	}
	left := m.count(table + entries)
	for bucket := range slices.Chunk(m.bytes(m.pointer(table), m.count(table+size)*pointerSize), pointerSize) {
		for entry := binary.LittleEndian.Uint64(bucket); entry != 0 && left >= 0; entry, left = m.pointer(entry), left-1 {
			visit(m.text(entry+key), m.pointer(entry+data))
		}
	}
	if left != 0 {
		m.fail("one of its tables does not add up")
	}
}

func (m *image) variables() map[string]Variable {
	const (
		table, value, dynamic, attributes = 32, 8, 24, 40
		exported, array, invisible        = 0x1, 0x4, 0x1000
		// An array, a number, a table, a change of case or another's name.
		special = array | 0x10 | 0x40 | 0x700 | 0x800
	)
	all := map[string]Variable{}
	m.each(m.pointer(m.pointer(m.address("global_variables"))+table), func(name string, at uint64) {
		flags := m.number(at + attributes)
		v := Variable{Exported: flags&exported != 0, Plain: flags&special == 0 && m.pointer(at+dynamic) == 0}
		if v.Plain && (flags&invisible != 0 || m.pointer(at+value) == 0) {
			return
		}
		if v.Plain {
			v.Value = m.text(at + value)
		}
		all[name] = v
	})
	return all
}

// traps looks at DEBUG, ERR and RETURN, which follow the signals.
func (m *image) traps() bool {
	const list, pseudoSignals = "trap_list", 3
	end := m.address(list) + m.symbols[list].Size
	return slices.Max(m.bytes(end-pseudoSignals*pointerSize, pseudoSignals*pointerSize)) != 0
}

func (m *image) otherBuiltins() bool {
	const size, function, flags, enabledAndStatic = 48, 8, 16, 0x1 | 0x4
	first := m.pointer(m.address("shell_builtins"))
	for i := range uint64(m.count(m.address("num_shell_builtins"))) {
		// One with no function is only a topic for `help`.
		if at := first + i*size; m.pointer(at+function) != 0 && m.number(at+flags)&enabledAndStatic != enabledAndStatic {
			return true
		}
	}
	return false
}
