package shell

import (
	"path"
	"slices"
	"strings"

	"guard/action"
)

// command is a program and its arguments.
type command struct {
	words []word
	// input is the text of its here-document.
	input string
	depth int
	// external is set where a program starts it, so that it cannot be a builtin.
	external bool
}

// inner is the command that c starts.
func (c command) inner(words []word) command {
	return command{words: words, input: c.input, depth: c.depth + 1, external: true}
}

const (
	plainBuiltins = `echo printf pwd true false : type exit test [ cd set command exec kill wait`
	// steeringBuiltins change what later words mean, or run a text of their own.
	steeringBuiltins = `eval trap source . alias unalias hash enable builtin shopt read readarray mapfile getopts let
		unset export declare typeset local readonly pushd popd dirs bind complete compgen compopt fc history
		jobs fg bg disown umask ulimit shift return break continue caller help logout suspend times`
)

func (r *reader) command(c command) {
	if len(c.words) == 0 {
		return
	}
	program, args := c.words[0], c.words[1:]
	if c.depth > maxWrapping {
		r.doubt("its commands are wrapped too deeply to follow")
		return
	}
	if program.certainty > inHome {
		r.doubt("which program it runs is decided only as it runs")
		return
	}
	name := path.Base(program.text)
	steers := !c.external && (among(program.text, steeringBuiltins) || strings.HasPrefix(program.text, "%"))
	found := Program{program.path(), steers || !c.external && among(program.text, plainBuiltins)}
	if !slices.Contains(r.Programs, found) {
		r.Programs = append(r.Programs, found)
	}
	if !allSettled(args) {
		r.unsettled = chosenLater
	}
	r.demand.note(name, args)
	shown := texts(args)
	if Interprets(name) {
		shown = append(shown, c.input)
	}
	r.reveals(name, shown)
	r.UsesPath = r.UsesPath || among(name, "which type command")
	switch {
	case steers:
		r.steer(name, args, c.depth)
	case found.Builtin && name == "cd":
		r.changeDirectory(args)
	case onlyReads(name, args), r.pagersRead && among(name, "less man") && allSettled(args) && !anyMatches(args, `^[-+]`):
	case name == "git" && r.readsGit(args), r.inFamily(c.words):
	case found.Builtin && among(name, "printf test [ set wait"):
		r.doubt(quote(name) + " may set or evaluate a variable")
	case name == "find":
		r.find(args, c)
	case among(name, "sh dash bash zsh ksh mksh ash fish csh tcsh"):
		r.shell(name, args, c)
	case !r.unwrap(name, args, c):
		r.classify(name, args)
	}
}

func (r *reader) readsGit(args []word) bool {
	_, reads := readGit(args)
	r.ReadsGit = r.ReadsGit || reads
	return reads
}

func (r *reader) steer(name string, args []word, depth int) {
	r.doubt(quote(name) + " may change what the other words mean")
	switch {
	case name == "eval":
		r.script(joined(args), depth+1)
	case name == "trap" && len(args) > 0:
		r.script(args[0].text, depth+1)
	case name == "builtin":
		r.command(command{words: args, depth: depth + 1})
	}
}

func texts(words []word) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.text
	}
	return all
}

func joined(words []word) string { return strings.Join(texts(words), " ") }

func (r *reader) changeDirectory(args []word) {
	if len(args) == 0 {
		args, r.UsesHome = []word{{text: "~", certainty: inHome}}, true
	}
	if r.inLoop || len(args) > 1 || args[0].certainty > inHome || strings.HasPrefix(args[0].text, "-") {
		r.unsettled = "the directory is decided only as it runs"
	}
	r.Directories = append(r.Directories, args[len(args)-1].path())
}

// shell follows sh -c. A shell that reads its commands from a stream may be given any.
func (r *reader) shell(name string, args []word, c command) {
	operands, given, ok := options{flags: "ceux", valued: "o", long: "norc noprofile"}.parse(args)
	_, hasText := given["c"]
	// A shell does not read its options as getopt does: -o may be repeated, and always takes the next word.
	const plainOptions = `^(--norc |--noprofile )*(-[ceux]+ |-[ceux]*o pipefail )*(-- )?$`
	written := strings.TrimLeft(joined(args[:len(args)-len(operands)])+" ", " ")
	hidesOption := len(operands) > 0 && (strings.HasPrefix(operands[0].text, "+") || hasText && operands[0].is("-"))
	switch {
	case !ok, hidesOption, !matches(plainOptions, written):
		r.doubt(quote(name) + " has an option that may make it run other commands")
		r.guessAtTexts(args, c)
	case !hasText && len(operands) > 0 && !strings.HasPrefix(operands[0].text, "/dev/") && !operands[0].is("-"):
		r.risk(action.Execute, quote(name)+" runs a script")
	case !hasText || len(operands) == 0:
		r.doubt(quote(name) + " runs whatever it is fed")
		r.script(c.input, c.depth+1)
	default:
		text := operands[0]
		if text.certainty != literal {
			r.doubt(chosenLater)
		}
		if name != "bash" && (!among(name, "sh dash") || !portable(text.text)) {
			r.doubt(quote(name) + " may read its command otherwise than bash")
		}
		r.script(text.text, c.depth+1)
	}
}

// guessAtTexts finds the named risks in arguments that guard has already
// doubted. It notes no program, since the guess may have hit on a secret.
func (r *reader) guessAtTexts(args []word, c command) {
	var probe reader
	for i, arg := range args[:max(len(args)-1, 0)] {
		if strings.HasPrefix(arg.text, "-") && strings.HasSuffix(arg.text, "c") || arg.is("--command") {
			probe.script(args[i+1].text, c.depth+1)
		}
	}
	for _, risk := range probe.Risks {
		if risk.Class != action.Execute {
			r.risk(risk.Class, risk.Why)
		}
	}
}

// harm is what a program does, to follow its name.
type harm struct {
	class action.Class
	what  string
}

var (
	replaces = harm{action.Overwrite, "may replace files"}
	sends    = harm{action.Send, "talks to another machine"}

	// soleHarms are those of the programs that start no other.
	soleHarms = byName[harm]{
		"rm rmdir unlink shred":    {action.Delete, "deletes files"},
		"cp mv ln dd tee truncate": replaces,
		`chmod chown chgrp setfacl setcap chattr passwd chpasswd useradd usermod userdel gpasswd
			visudo sudoedit xhost`: {action.Permission, "changes who may do what"},
		"curl wget nc ncat netcat telnet ftp mail mailx sendmail": sends,

		"kill pkill killall reboot poweroff shutdown": {action.Discard, "ends programs that may hold unsaved work"},
	}
)

func (r *reader) classify(name string, args []word) {
	said := func(h harm) { r.risk(h.class, quote(name)+" "+h.what) }
	if h, found := soleHarms.find(name); found {
		said(h)
		return
	}
	switch {
	case among(name, "ssh scp sftp rsync socat"):
		said(sends)
	case among(name, "install patch wipefs mkswap"), strings.HasPrefix(name, "mkfs"),
		among(name, "sed perl") && anyMatches(args, `^(-i|--in-place)`),
		name == "sort" && anyAmong(args, "-o --output"):
		said(replaces)
	case among(name, "git docker podman") && anyAmong(args, "push"),
		among(name, "npm pnpm yarn cargo") && anyAmong(args, "publish"):
		said(harm{action.Publish, "may publish"})
	case name == "git" && anyAmong(args, "clean rm"):
		said(harm{action.Delete, "may delete files"})
	case name == "git" && anyAmong(args, "reset restore checkout"):
		said(harm{action.Discard, "may throw changes away"})
	}
	said(harm{action.Execute, "may do more than read"})
}
