package desktop

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var interpreter = regexp.MustCompile(`^(python|perl|ruby|node|gjs|lua|wish)[0-9.]*$`)

const unknownProgram = "unknown program"

// ProgramName names the program that a process runs; for an interpreter, its script.
func ProgramName(pid int) string {
	proc := fmt.Sprintf("/proc/%d/", pid)
	executable, err := os.Readlink(proc + "exe")
	if err != nil {
		// A set-group-ID program, as xterm is, hides its executable.
		command, err := os.ReadFile(proc + "comm")
		if err != nil {
			return unknownProgram
		}
		return strings.TrimSpace(string(command))
	}
	name := filepath.Base(strings.TrimSuffix(executable, " (deleted)"))
	if !interpreter.MatchString(name) {
		return name
	}
	commandLine, _ := os.ReadFile(proc + "cmdline") // without it the interpreter's name will do
	command := strings.Split(string(commandLine), "\x00")
	command[0] = name
	return CommandName(command)
}

// CommandName names a command line as ProgramName names a process.
func CommandName(command []string) string {
	name := filepath.Base(command[0])
	// After an option may come the program's text rather than its name.
	if interpreter.MatchString(name) && len(command) > 1 && command[1] != "" && !strings.HasPrefix(command[1], "-") {
		return filepath.Base(command[1])
	}
	return name
}
