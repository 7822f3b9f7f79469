package shell

import (
	"slices"
	"strings"

	"guard/action"
)

// wrapper is a program that starts the command in its arguments.
type wrapper struct {
	options
	// own counts the operands that come before the command.
	own int
	// class is the wrapper's own risk, if it has one.
	class action.Class
}

var wrappers = byName[wrapper]{
	"sudo doas pkexec run0": {
		options{flags: "AbEHiknPSs", valued: "CDghpRTu", long: "user= group= preserve-env"}, 0, action.Permission},
	"su runuser sg": {options{valued: "u"}, 0, action.Permission},

	"env":     {},
	"xargs":   {options{flags: "0rtx", valued: "adEILnPs", long: "null no-run-if-empty max-args= delimiter="}, 0, ""},
	"timeout": {options{flags: "v", valued: "ks", long: "foreground preserve-status signal= kill-after="}, 1, ""},
	"nice":    {options: options{valued: "n"}},
	"command": {options: options{flags: "vV"}},
	"time":    {options: options{flags: "pv"}},

	"exec nohup busybox": {class: action.Execute},
	"setsid":             {options{flags: "cfw"}, 0, action.Execute},
	"stdbuf":             {options{valued: "eio"}, 0, action.Execute},
	"ionice":             {options{flags: "t", valued: "cn"}, 0, action.Execute},
	"flock":              {options{flags: "nosux", valued: "Ew"}, 1, action.Execute},
	"watch":              {options{flags: "bcdegt", valued: "n"}, 0, action.Execute},
}

// unwrap judges a wrapper and the command inside it. It is false for any other program.
func (r *reader) unwrap(name string, args []word, c command) bool {
	w, ok := wrappers.find(name)
	if !ok {
		return false
	}
	switch w.class {
	case action.Permission:
		r.risk(w.class, quote(name)+" runs it with another user's rights")
	case action.Execute:
		r.risk(w.class, quote(name)+" changes how a program runs")
	}
	rest, given, ok := w.parse(args)
	own := rest[:min(w.own, len(rest))]
	rest = rest[len(own):]
	if !ok || among(name, "su sg") || slices.ContainsFunc(own, func(arg word) bool { return arg.certainty > inHome }) ||
		len(rest) > 0 && strings.HasPrefix(rest[0].text, "-") {
		r.doubt("guard cannot tell which program " + quote(name) + " starts")
		r.guessAtTexts(args, c)
		if name == "env" && matches(`^( (-0|--null|(-u|--unset) \S+|--unset=\S+))+$`, " "+joined(args)) {
			r.risk(action.Secret, "“env” may print the environment")
		}
		r.command(c.inner(fromRiskyName(rest)))
		return true
	}
	r.start(name, rest, given, c)
	return true
}

// Unwrap gives the command that a wrapper starts, and the wrapper's options. It is false for any other
// program, and where that cannot be told.
func Unwrap(name string, args []string) (inner []string, given map[string]string, ok bool) {
	w, ok := wrappers.find(name)
	if !ok {
		return nil, nil, false
	}
	rest, given, ok := w.parse(literals(args))
	return texts(rest[min(w.own, len(rest)):]), given, ok
}

// fromRiskyName guesses where a command begins. It goes only by names that guard
// knows, since any other word may be a secret, and a program's name is logged.
func fromRiskyName(words []word) []word {
	for i, w := range words {
		var probe reader
		probe.classify(w.text, nil)
		if probe.Risks[0].Class != action.Execute {
			return words[i:]
		}
	}
	return nil
}

// start judges the command that a wrapper makes of its operands.
func (r *reader) start(name string, rest []word, given map[string]string, c command) {
	inner := c.inner(rest)
	switch name {
	case "env", "sudo":
		for ; len(rest) > 0 && strings.Contains(rest[0].text, "="); rest = rest[1:] {
			variable, value, _ := strings.Cut(rest[0].text, "=")
			r.assign(variable, word{text: value, certainty: rest[0].certainty})
			if !rest[0].settled() || !matches(`^\w+$`, variable) {
				r.doubt(chosenLater)
			}
		}
		inner.words = rest
		if len(rest) == 0 {
			r.risk(action.Execute, quote(name)+" has no command")
		}
		if len(rest) == 0 && name == "env" {
			r.risk(action.Secret, "“env” may print the environment")
		}
	case "xargs":
		r.unsettled = chosenLater
		if len(rest) == 0 {
			rest = []word{{text: "echo"}}
		}
		// A later option can cancel -I, and then the input is appended after all.
		if marker, set := given["I"]; set {
			rest = replacing(marker, rest)
		}
		inner.words = append(slices.Clone(rest), anything())
	case "command":
		if len(given) > 0 { // it only says what a name is
			return
		}
		inner.external = c.external
	case "watch":
		r.shell("sh", []word{{text: "-c"}, {text: joined(rest)}}, inner)
		return
	}
	r.command(inner)
}
