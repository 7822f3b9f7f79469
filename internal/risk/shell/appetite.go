package shell

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	// LimitsVariable makes a command ask if it is set there, and a command that is approved has no limits.
	LimitsVariable = "GUARD_LIMITS"
	// MaxTime is how long a command may run unasked.
	MaxTime = 5 * time.Minute
	// MaxProcesses is how many it may have at once.
	MaxProcesses = 256

	maxNumbers = 10_000_000
	maxWords   = 16_000
)

// contentReaders read the files that their arguments name.
const contentReaders = `cat head tail wc grep cut nl tac cmp comm diff md5sum sha256sum sort uniq rg sed xargs`

// appetite is what a command's text shows of how much it may take.
type appetite struct {
	// endless, if not empty, says why there is no end in sight.
	endless string
	// words is every word, and inputs those that name what is read.
	words, inputs []word
}

// Input may name a file that a command reads. A leading ~ is the home folder.
type Input struct {
	Name    string
	Pattern bool
}

func (a *appetite) note(name string, args []word) {
	has := func(pattern string) bool {
		return slices.ContainsFunc(args, func(arg word) bool { return matches(pattern, arg.text) })
	}
	switch {
	case name == "sleep" && secondsIn(args) > MaxTime.Seconds():
		a.endless = "“sleep” may take long"
	case name == "seq" && numbersIn(args) > maxNumbers:
		a.endless = "“seq” may count very far"
	case name == "tail" && has(`^(-[a-zA-Z0-9]*[fF]|--f)`):
		a.endless = "“tail” follows a file"
	case name == "printf" && has(`%-?[0-9]{7}`):
		a.endless = "“printf” pads very widely"
	case name == "xargs" && parallelism(args) > MaxProcesses:
		a.endless = "“xargs” may start very many processes at once"
	case name == "head" && matches(`^(-c ?|--bytes[= ])[0-9]{1,7}( [^- ][^ ]*)*$`, joined(args)):
	case among(name, contentReaders):
		a.inputs = append(a.inputs, args...)
	}
}

// number is infinite for what may be any.
func number(text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(n) {
		return math.Inf(1)
	}
	return n
}

func secondsIn(args []word) (total float64) {
	for _, arg := range args {
		amount := strings.TrimRight(arg.text, "smhd")
		total += number(amount) * max(map[string]float64{"m": 60, "h": 3600, "d": 86400}[arg.text[len(amount):]], 1)
	}
	return total
}

// numbersIn is at least how many numbers seq prints, whichever of its arguments are its operands.
func numbersIn(args []word) float64 {
	largest, step := 0.0, 1.0
	for i, arg := range args {
		n := math.Abs(number(arg.text))
		isOption := arg.certainty == literal && (matches(`^-[-a-z]`, arg.text) && arg.text != "-inf" || i > 0 && among(args[i-1].text, "-s -f"))
		if !isOption && n > 0 {
			largest, step = max(largest, n), min(step, n)
		}
	}
	return largest / step
}

func parallelism(args []word) float64 {
	xargs, _ := wrapperNamed("xargs")
	_, given, _ := xargs.parse(args)
	switch jobs, set := given["P"]; {
	case !set:
		return 1
	case number(jobs) == 0:
		return math.Inf(1)
	default:
		return number(jobs)
	}
}

// Inputs lists what may name a file whose content the command reads, or else says why its text alone shows no end.
func (r Reading) Inputs() (inputs []Input, endless string) {
	a := r.appetite
	if a.endless != "" {
		return nil, a.endless
	}
	// A name that is known only as the command runs may have come from any word.
	computed := slices.ContainsFunc(a.inputs, func(w word) bool { return w.certainty == variable })
	count := 0
	for _, w := range slices.Concat(a.words, a.inputs) {
		braced := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: w.path()}}}
		if w.certainty >= pattern {
			syntax.SplitBraces(braced)
		}
		for one, err := range expand.BracesSeq(nil, braced) {
			if count++; err != nil || count > maxWords {
				return nil, "its braces make very many words"
			}
			if !computed && !slices.Contains(a.inputs, w) {
				continue
			}
			name := one.Lit()
			if at := strings.IndexAny(name, "=/"); at > 0 && name[0] == '-' { // the value of an option
				name = strings.TrimPrefix(name[at:], "=")
			}
			inputs = append(inputs, Input{name, w.certainty >= pattern})
		}
	}
	return inputs, ""
}
