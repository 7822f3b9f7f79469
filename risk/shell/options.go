package shell

import "strings"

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
