package agentdesktop

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"guard/action"
)

// Parse reads the words after the program's name. Its errors wrap
// action.ErrInvalid and never quote text to type; with one, the Command holds
// only the Name, if that was known.
//
// The scripts put no "--" before their text. So where text is due, the last
// word is text whatever it looks like, and so is any word that is not a known flag.
func Parse(argv []string) (Command, error) {
	p := parser{command: Command{Flags: map[string]string{}}, rest: argv}
	if err := p.run(); err != nil {
		return Command{Name: p.command.Name}, err
	}
	return p.command, nil
}

type parser struct {
	command Command
	syntax  syntax
	rest    []string
	// given counts the arguments, leaving out a subcommand.
	given int
	// literal is set after "--".
	literal bool
}

func (p *parser) run() error {
	if slices.ContainsFunc(p.rest, func(word string) bool { return !utf8.ValidString(word) || strings.ContainsRune(word, 0) }) {
		return action.Invalid("an argument is not valid UTF-8, or holds a NUL")
	}
	for len(p.rest) > 0 {
		if err := p.take(p.next()); err != nil {
			return err
		}
	}
	switch {
	case p.command.Name == "":
		return action.Invalid("no command was given")
	case p.given < p.syntax.required && p.syntax.subcommands != nil:
		return p.needSubcommand()
	case p.given < p.syntax.required || p.textIsDue():
		return action.Invalid("%s lacks its argument %s", p.command.Name, strings.ToUpper(p.syntax.args[p.given]))
	}
	return nil
}

func (p *parser) next() (word string) {
	word, p.rest = p.rest[0], p.rest[1:]
	return word
}

func (p *parser) textIsDue() bool {
	return p.syntax.endsInText && p.given == len(p.syntax.args)-1 && !slices.ContainsFunc(p.syntax.insteadOfText, p.command.Has)
}

func (p *parser) take(word string) error {
	if p.literal || word == "-" || !strings.HasPrefix(word, "-") || p.textIsDue() && len(p.rest) == 0 {
		return p.takeArgument(word)
	}
	if word == "--" {
		p.literal = true
		return nil
	}
	spelling, value, joined := strings.Cut(word, "=")
	name := strings.TrimPrefix(cmp.Or(shortFlags[spelling], spelling), "--")
	kind, known := p.syntax.flag(name)
	switch {
	case known:
		return p.takeFlag(name, kind, value, joined)
	case p.textIsDue():
		return p.takeArgument(word)
	case p.syntax.endsInText:
		return action.Invalid("%s was given a flag that guard does not know", p.command.Name)
	default:
		return action.Invalid("guard does not know the flag %.40q here", spelling)
	}
}

func (p *parser) takeArgument(word string) error {
	var known bool
	switch {
	case p.command.Name == "":
		if p.syntax, known = grammar[word]; !known {
			return action.Invalid("guard does not know the command %.40q", word)
		}
		p.command.Name = word
		return nil
	case p.syntax.subcommands != nil:
		sub, known := p.syntax.subcommands[word]
		if !known {
			return p.needSubcommand()
		}
		p.syntax = sub
	case p.given == len(p.syntax.args):
		return action.Invalid("%s was given too many arguments", p.command.Name)
	default:
		p.given++
	}
	p.command.Args = append(p.command.Args, word)
	return nil
}

func (p *parser) needSubcommand() error {
	return action.Invalid("%s needs one of: %s", p.command.Name, strings.Join(slices.Sorted(maps.Keys(p.syntax.subcommands)), ", "))
}

func (p *parser) takeFlag(name string, kind flagKind, value string, joined bool) error {
	switch {
	case kind == switchFlag && joined:
		return action.Invalid("--%s takes no value", name)
	case kind == switchFlag || joined:
	case kind == portFlag && (len(p.rest) == 0 || !isPort(p.rest[0])):
		value = "0" // any free port
	case len(p.rest) == 0:
		return action.Invalid("--%s needs a value", name)
	default:
		value = p.next()
	}
	if kind == repeatedFlag {
		if p.command.Repeated == nil {
			p.command.Repeated = map[string][]string{}
		}
		p.command.Repeated[name] = append(p.command.Repeated[name], value)
		return nil
	}
	if p.command.Has(name) {
		return action.Invalid("--%s was given twice", name)
	}
	p.command.Flags[name] = value
	return nil
}

func isPort(word string) bool {
	_, err := strconv.ParseUint(word, 10, 16)
	return err == nil
}
