package shell

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// This file reads a command's words, and the options among them.

// certainty says how much of a word is known before the command runs.
type certainty int

const (
	// literal is exactly its text.
	literal certainty = iota
	// inHome is the home folder and then exactly the rest of its text.
	inHome
	// pattern is a glob or braces: one word or more, each beginning as its text does.
	pattern
	// variable may be any words, or none.
	variable
)

// word is an argument, without its quotes.
type word struct {
	text      string
	certainty certainty
	usesHome  bool
	// meaning tells apart any two words that may expand differently.
	meaning string
}

// anything stands for the words that xargs or find supply.
func anything() word { return word{text: "$_", certainty: variable} }

func (w word) is(text string) bool { return w.certainty == literal && w.text == text }

func (w word) isOption() bool { return strings.HasPrefix(w.text, "-") && w.text != "-" }

// settled reports whether the word cannot become an option or an operator that its text does not show.
func (w word) settled() bool {
	first, _ := utf8.DecodeRuneInString(w.text)
	startsPlainly := unicode.IsLetter(first) || unicode.IsDigit(first) || strings.ContainsRune("./_~", first)
	return w.certainty <= inHome || w.certainty == pattern && startsPlainly
}

// path keeps a file whose name begins with ~ apart from the home folder.
func (w word) path() string {
	if w.certainty == literal && strings.HasPrefix(w.text, "~") {
		return "./" + w.text
	}
	return w.text
}

func allSettled(args []word) bool {
	return !slices.ContainsFunc(args, func(arg word) bool { return !arg.settled() })
}

func anyAmong(args []word, list string) bool {
	return slices.ContainsFunc(args, func(arg word) bool { return among(arg.text, list) })
}

func anyMatches(args []word, pattern string) bool {
	return slices.ContainsFunc(args, func(arg word) bool { return matches(pattern, arg.text) })
}

// spelling is a word's text, and the same with a NUL for each quoted byte.
type spelling struct {
	text, bare []byte
	varies     bool
}

func (s *spelling) quoted(text string) {
	s.text, s.bare = append(s.text, text...), append(s.bare, make([]byte, len(text))...)
}

// add takes one part. Inside double quotes a backslash escapes only a few characters.
func (s *spelling) add(part syntax.WordPart, inQuotes bool) {
	switch part := part.(type) {
	case *syntax.Lit:
		for i, v := 0, part.Value; i < len(v); i++ {
			switch {
			case v[i] == '\\' && i+1 < len(v) && (!inQuotes || strings.IndexByte("$`\"\\", v[i+1]) >= 0):
				i++
				s.quoted(v[i : i+1])
			case inQuotes:
				s.quoted(v[i : i+1])
			default:
				s.text, s.bare = append(s.text, v[i]), append(s.bare, v[i])
			}
		}
	case *syntax.SglQuoted:
		s.varies = s.varies || part.Dollar && strings.Contains(part.Value, `\`)
		s.quoted(part.Value)
	case *syntax.DblQuoted:
		for _, inner := range part.Parts {
			s.add(inner, true)
		}
	default:
		s.varies = true
		s.quoted("$_")
	}
}

func readWord(node *syntax.Word, source string) word {
	var s spelling
	for _, part := range node.Parts {
		s.add(part, false)
	}
	w, bare := word{text: string(s.text)}, string(s.bare)
	first, ok := node.Parts[0].(*syntax.Lit)
	if ok && (strings.HasPrefix(first.Value, "~/") || first.Value == "~" && len(node.Parts) == 1) {
		w.certainty, w.usesHome = inHome, true
	}
	// Bash also expands a tilde in what looks like an assignment.
	laterTilde := strings.Contains(bare, "=~") || strings.Contains(bare, ":~")
	asWritten := "written " + sourceOf(node, source)
	switch {
	case s.varies, strings.HasPrefix(bare, "~") && !w.usesHome:
		w.certainty, w.meaning = variable, asWritten
	case laterTilde, inOrder(bare, "[", "]"), inOrder(bare, "{", ",", "}"), inOrder(bare, "{", "..", "}"):
		w.certainty, w.meaning, w.usesHome = pattern, asWritten, w.usesHome || laterTilde
	default:
		w.meaning = strconv.FormatBool(w.usesHome) + strconv.Quote(w.text)
		for i := range len(bare) {
			if bare[i] == '*' || bare[i] == '?' {
				w.certainty, w.meaning = pattern, w.meaning+" "+strconv.Itoa(i)
			}
		}
	}
	return w
}

func inOrder(text string, parts ...string) (found bool) {
	for _, part := range parts {
		if _, text, found = strings.Cut(text, part); !found {
			break
		}
	}
	return found
}

func sourceOf(node syntax.Node, source string) string {
	end := min(int(node.End().Offset()), len(source))
	return source[min(int(node.Pos().Offset()), end):end]
}

// options lists the options of a program that are known to be harmless.
type options struct {
	// flags and valued are letters; those in valued take an argument.
	flags, valued string
	// long lists names, with a final = on those that take an argument.
	long string
	// anywhere is set if options may follow operands.
	anywhere bool
}

// parse reads arguments as getopt does. It fails on an option that is not
// listed, even an abbreviation, and on a word that may turn into an option.
// It also fails on a value that looks like one, lest a miscount of words hide it.
func (o options) parse(args []word) (operands []word, given map[string]string, ok bool) {
	given = map[string]string{}
	for ; len(args) > 0; args = args[1:] {
		arg := args[0]
		switch {
		case !arg.settled():
			return append(operands, args...), given, false
		case arg.is("--"):
			return append(operands, args[1:]...), given, true
		case arg.isOption():
			wanting, known := o.option(arg.text, given)
			if !known || wanting != "" && (len(args) == 1 || args[1].certainty != literal || args[1].isOption()) {
				return append(operands, args...), given, false
			}
			if wanting != "" {
				args = args[1:]
				given[wanting] = args[0].text
			}
		case o.anywhere:
			operands = append(operands, arg)
		default:
			return args, given, true
		}
	}
	return operands, given, true
}

// option notes the options in one word, and names the one that wants the next word.
func (o options) option(text string, given map[string]string) (wanting string, known bool) {
	if long, isLong := strings.CutPrefix(text, "--"); isLong {
		name, value, attached := strings.Cut(long, "=")
		given[name] = value
		if among(name+"=", o.long) && !attached {
			return name, true
		}
		return "", among(name, o.long) || among(name+"=", o.long)
	}
	for i := 1; i < len(text); i++ {
		letter, rest := text[i:i+1], text[i+1:]
		switch {
		case strings.Contains(o.valued, letter) && rest == "":
			return letter, true
		case strings.Contains(o.valued, letter):
			given[letter] = rest
			return "", true
		case !strings.Contains(o.flags, letter):
			return "", false
		}
		given[letter] = ""
	}
	return "", true
}
