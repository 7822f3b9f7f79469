package command

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/places"
	"guard/risk/shell"
)

// This file is about the programs that ask anyway. What their words show can make them graver, or have them refused.

// change notes files that are written, made or removed.
func (c call) change(use action.Use, names ...string) {
	for _, file := range c.locate(names...) {
		if !strings.HasPrefix(file, "/dev/") {
			c.use(file, use)
		}
	}
}

func (c call) other(name string, args []string) {
	switch name {
	case "rm", "rmdir", "unlink", "shred", "trash", "trash-put", "rename":
		_, operands := getopt(args, spec{})
		refused := func(operand string) bool { return name == "rm" && among(path.Base(operand), ". ..") }
		c.change(action.Taken, slices.DeleteFunc(operands, refused)...)
	case "gio":
		if len(args) > 0 {
			like := map[string]string{"trash": "rm", "remove": "rm", "rename": "rm", "move": "mv", "copy": "cp"}
			c.other(like[args[0]], args[1:])
		}
	case "tee", "touch", "truncate", "mkdir", "mkfifo":
		_, operands := getopt(args, spec{valued: "dmrst"})
		isFolder := func(operand string) bool { return c.mayName(operand, places.IsFolder) }
		c.change(action.Placed, slices.DeleteFunc(operands, isFolder)...)
	case "chmod", "chown", "chgrp", "setfacl", "chattr":
		given, operands := getopt(args, spec{long: "recursive"})
		c.change(action.Browsed, operands...)
		if given.has("R recursive") {
			c.change(action.Taken, operands...)
		}
	case "cp", "mv", "ln", "install", "rsync", "scp":
		c.copy(name, args)
	case "tar", "zip", "7z", "7za", "ag", "ack", "ugrep":
		c.archive(name, args)
	case "dd":
		for _, arg := range args {
			if file, writes := strings.CutPrefix(arg, "of="); writes {
				c.change(action.Placed, c.inHome(file))
			} else {
				c.anyProgram(name, []string{arg})
			}
		}
	case "curl", "wget":
		c.download(name, args)
	default:
		c.anyProgram(name, args)
	}
}

func (c call) inHome(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return c.env.get("HOME") + "/" + rest
	}
	return name
}

// anyProgram takes every argument for a file that may be read, also where it is an option's value or follows an @.
func (c call) anyProgram(name string, args []string) {
	// The first operand of jq is a filter, such as .env, which is no file.
	filterComes := among(name, "jq yq")
	if shell.Interprets(name) && !filterComes {
		c.inScripts(args)
		if !c.in.piped {
			c.inScripts(c.in.lines())
		}
	}
	for i, arg := range args {
		switch {
		case filterComes && !isOption(arg):
			filterComes = false
		case i > 0 && args[i-1] == "-i" && among(name, "ssh sftp"), name == "ssh-add": // they use a key, and do not show it
			c.change(action.Browsed, arg)
		default:
			c.mention(arg)
			if at := strings.LastIndexAny(arg, "=@<"); at >= 0 {
				c.mention(arg[at+1:])
			} else if rest, isFile := strings.CutPrefix(arg, "file://"); isFile {
				c.mention(rest)
			} else if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' {
				c.mention(arg[2:])
			}
		}
	}
}

func (c call) copy(name string, args []string) {
	valued := map[string]string{"scp": "FJPSciol", "rsync": "ef", "install": "gmotS", "cp": "tS", "mv": "tS", "ln": "tS"}
	const long = "target-directory= no-target-directory recursive archive exclude="
	given, sources := getopt(args, spec{valued: valued[name], long: long})
	targets := given.values("target-directory")
	if name != "rsync" {
		targets = append(targets, given.values("t")...)
	}
	switch {
	case name == "install" && given.has("d"):
		c.other("mkdir", sources)
		return
	case len(targets) > 0:
	case len(sources) > 1:
		targets, sources = sources[len(sources)-1:], sources[:len(sources)-1]
	default:
		targets = []string{"."}
	}
	excluded, recursive := c.globs(given.values("exclude")), given.has("r R a recursive archive") && name != "ln"
	follows := given.has("L dereference") || name == "scp"
	for _, source := range sources {
		if name == "mv" || given.has("remove-source-files") {
			c.change(action.Taken, source)
		}
		// A move or a link gives a credential a name that guard may not know.
		var copied []string
		if recursive || name == "mv" && c.mayName(source, c.places.RunsLater) {
			copied = c.readTree(source, follows, func(e entry) bool { return !excluded.surely(e.Name()) })
		} else {
			c.mention(source)
		}
		merges := path.Base(source) == "." || name == "rsync" && strings.HasSuffix(source, "/") || given.has("T no-target-directory")
		for _, target := range c.locate(targets[0]) {
			if (places.IsFolder(target) || strings.HasSuffix(target, "/")) && !merges {
				target += "/" + path.Base(source)
			}
			// A copy into a folder adds to it, and so takes nothing away from above guard's files.
			if !places.IsFolder(target) || name == "mv" || name == "ln" || given.has("delete") {
				c.change(action.Placed, target)
			}
			for _, file := range copied {
				c.note(target+strings.TrimPrefix(file, strings.TrimSuffix(source, "/")), action.Placed)
			}
		}
	}
}

// archive follows a program that reads all that is under its operands.
func (c call) archive(name string, args []string) {
	if name == "tar" && len(args) > 0 && !isOption(args[0]) {
		fLast := "-" + strings.ReplaceAll(args[0], "f", "") + strings.Repeat("f", strings.Count(args[0], "f"))
		args = append([]string{fLast}, args[1:]...)
	}
	given, operands := getopt(args, specs[name])
	dirs := []string{c.dir}
	if moved := given.values("C directory"); name == "tar" && len(moved) > 0 {
		dirs = c.locate(moved[len(moved)-1])
	}
	if name == "tar" && !given.has("c r u create append update") || name == "zip" && !given.has("r R recurse-paths") {
		c.anyProgram(name, args)
		return
	}
	c.change(action.Placed, given.values("f file")...)
	if among(name, "ag ack ugrep") && len(operands) == 1 {
		operands = []string{"."}
	}
	excluded := c.globs(given.values("exclude"))
	included := func(e entry) bool { return !excluded.surely(e.Name()) && !excluded.surely(e.name) }
	for _, c.dir = range dirs {
		for _, operand := range operands {
			if c.mayName(operand, places.Exists) {
				c.readTree(operand, name == "zip" || given.has("h dereference"), included)
			}
		}
	}
}

// gitWords notes what the words of any git command show.
func (c call) gitWords(args []string) {
	given, args := getopt(args, spec{valued: "Cc", ordered: true})
	for _, dir := range given.values("C") {
		if paths := c.locate(dir); len(paths) == 1 {
			c.dir = paths[0]
		}
	}
	if len(args) == 0 {
		return
	}
	verb := args[0]
	given, operands := getopt(args[1:], spec{valued: "m", long: "message= grep="})
	showsSettings := given.has("l list get-regexp") || slices.Contains(operands, "list") ||
		strings.HasSuffix(strings.Join(operands, " "), ".url")
	showsAddress := given.has("v verbose") || slices.Contains(operands, "get-url") || slices.Contains(operands, "show")
	switch {
	case among(verb, "rm mv") && !given.has("cached"):
		c.other(verb, operands)
	case among(verb, "rm commit status check-ignore ls-files restore checkout"):
		c.change(action.Browsed, operands...)
	case given.has("no-index untracked") && verb == "grep":
		c.archive("ag", operands)
	case given.has("no-index"):
		c.diff(append([]string{"-r", "--"}, operands...))
	case verb == "config" && showsSettings, verb == "remote" && showsAddress:
		for dir := filepath.Clean(c.dir); dir != "/"; dir = filepath.Dir(dir) {
			c.note(dir+"/.git/config", action.Opened)
		}
		if verb == "config" {
			c.mention("~/.gitconfig")
			c.mention("~/.config/git/config")
		}
	default:
		c.anyProgram("git", args[1:])
		for _, operand := range operands {
			// A file of another commit need not be here now.
			if _, file, inCommit := strings.Cut(operand, ":"); inCommit && among(verb, "show cat-file diff") && file != "" {
				c.note(c.dir+"/"+file, action.Opened)
			}
		}
	}
}

func (c call) download(name string, args []string) {
	const folders = "P directory-prefix output-dir"
	output := map[string]string{"curl": "o output", "wget": "O output-document"}[name]
	given, addresses := getopt(args, specs[name])
	c.change(action.Placed, given.values(output)...)
	if name == "curl" && given.has("O remote-name") || name == "wget" && !given.has(output) {
		for _, address := range addresses {
			c.change(action.Placed, filepath.Join(append(given.values(folders), path.Base(address))...))
		}
	}
	for _, o := range given {
		if !among(o.name, output+" "+folders) {
			addresses = append(addresses, o.value)
		}
	}
	c.anyProgram(name, addresses)
}
