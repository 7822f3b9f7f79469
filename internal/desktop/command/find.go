package command

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"guard/action"
	"guard/risk/shell"
)

// test says whether a part of find's expression may be true of a file, and whether it may be false.
// sure is set if it is certainly tried.
type test func(e entry, sure bool) (yes, no bool)

// finder works out which files find may come to. It goes by names, types and depths; any other test may go either way.
type finder struct {
	call
	args               []string
	follows, bottomUp  bool
	acts, pruned       bool
	minDepth, maxDepth int
	printed            []string
	// after runs the actions on the files that came to them.
	after []func() lines
}

// findActs is false where find's words show that it only prints.
func findActs(words []*syntax.Word) bool {
	return slices.ContainsFunc(words, func(word *syntax.Word) bool {
		var text strings.Builder
		_ = syntax.NewPrinter().Print(&text, word) // a Builder takes all
		bare := strings.NewReplacer(`"`, "", "'", "", `\`, "").Replace(text.String())
		return strings.Contains(bare, "$") || beginsWith(bare, "-exec", "-ok", "-delete", "-fprint", "-fls")
	})
}

func (c call) find(args []string) lines {
	f := &finder{call: c, args: args, maxDepth: math.MaxInt}
	for among(f.peek(), "-H -L -P") {
		f.follows = f.next() == "-L" || f.follows
	}
	var roots []string
	for len(f.args) > 0 && (f.peek() == "-" || !isOption(f.peek())) && !among(f.peek(), "( !") {
		roots = append(roots, f.next())
	}
	whole := f.list()
	for _, root := range orHere(roots) {
		if strings.ContainsAny(root, anyText+anyNumber) || root == "-" {
			c.lose(unforeseen)
		}
		for _, start := range c.locate(root) {
			c.walk(start, root, f.follows, func(e entry) bool {
				f.pruned = false
				if e.depth >= f.minDepth {
					if yes, _ := whole(e, true); yes && !f.acts {
						f.printed = append(f.printed, e.name)
					}
				}
				return e.depth < f.maxDepth && (!f.pruned || f.bottomUp)
			})
		}
	}
	out := []lines{just(f.printed...)}
	for _, act := range f.after {
		out = append(out, act())
	}
	return either(out...)
}

func (f *finder) peek() string {
	if len(f.args) == 0 {
		return ""
	}
	return f.args[0]
}

func (f *finder) next() string {
	arg := f.peek()
	f.args = f.args[min(1, len(f.args)):]
	return arg
}

func (f *finder) list() test {
	left := f.or()
	if f.peek() != "," {
		return left
	}
	f.next()
	right := f.list()
	return func(e entry, sure bool) (bool, bool) { left(e, sure); return right(e, sure) }
}

func (f *finder) or() test {
	left := f.and()
	if !among(f.peek(), "-o -or") {
		return left
	}
	f.next()
	return not(both(not(left), not(f.or())))
}

func (f *finder) and() test {
	if len(f.args) == 0 || among(f.peek(), "-o -or , )") {
		return always(true, false)
	}
	return both(f.primary(), f.and())
}

func always(yes, no bool) test { return func(entry, bool) (bool, bool) { return yes, no } }

func not(t test) test {
	return func(e entry, sure bool) (bool, bool) { yes, no := t(e, sure); return no, yes }
}

func both(left, right test) test {
	return func(e entry, sure bool) (bool, bool) {
		yes, no := left(e, sure)
		if !yes {
			return false, true
		}
		yes, alsoNo := right(e, sure && !no)
		return yes, no || alsoNo
	}
}

func (f *finder) primary() test {
	switch arg := f.next(); arg {
	case "(":
		defer f.next()
		return f.list()
	case "!", "-not":
		return not(f.primary())
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		var mode pattern.Mode
		if arg[1] == 'i' {
			mode = pattern.NoGlobCase
		}
		glob := globs{f.glob(f.next(), mode)}
		return func(e entry, _ bool) (bool, bool) {
			name := e.name
			if arg == "-name" || arg == "-iname" {
				name = path.Base(name)
			}
			return glob.maybe(name), !glob.surely(name)
		}
	case "-type":
		kind, known := map[string]fs.FileMode{"f": 0, "d": fs.ModeDir}[f.next()]
		// A starting point may be a link, which the walk has followed.
		return func(e entry, _ bool) (bool, bool) {
			return !known || e.Type() == kind, !known || e.depth == 0 || e.Type() != kind
		}
	case "-mindepth":
		f.minDepth, _ = strconv.Atoi(f.next()) // find refuses what is no number
	case "-maxdepth":
		if depth, err := strconv.Atoi(f.next()); err == nil {
			f.maxDepth = depth
		}
	case "-a", "-and", "-true":
	case "-depth":
		f.bottomUp = true
	case "-prune":
		return func(_ entry, sure bool) (bool, bool) { f.pruned = f.pruned || sure; return true, false }
	default:
		return f.action(arg)
	}
	return always(true, false)
}

func (f *finder) action(verb string) test {
	var names []string
	var act func() lines
	switch verb {
	case "-print", "-print0":
		act = func() lines { return just(names...) }
	case "-delete":
		f.bottomUp, act = true, func() lines { return f.run(append([]string{"rm", "--"}, names...)) }
	case "-exec", "-execdir", "-ok", "-okdir":
		var argv []string
		for len(f.args) > 0 && f.peek() != ";" {
			if f.peek() == "+" && len(argv) > 0 && strings.Contains(argv[len(argv)-1], "{}") {
				break
			}
			argv = append(argv, f.next())
		}
		batched := f.next() == "+"
		act = func() lines {
			if batched && len(names) > 0 && argv[len(argv)-1] == "{}" {
				f.shell = new(*f.shell)
				return f.run(slices.Concat(argv[:len(argv)-1], names, names))
			}
			return f.forEach(argv, "{}", names)
		}
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		f.change(action.Placed, f.next())
		fallthrough
	case "-printf", "-ls":
		act = func() lines { return anyLines }
		if strings.HasSuffix(verb, "printf") {
			f.next()
		}
	default:
		if shell.FindTakesValue(verb) {
			f.next()
		}
		return always(true, true)
	}
	f.acts, f.after = true, append(f.after, act)
	return func(e entry, _ bool) (bool, bool) { names = append(names, e.name); return true, true }
}
