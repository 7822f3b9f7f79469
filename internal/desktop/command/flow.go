package command

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/syntax"

	"guard/action"
	"guard/internal/places"
	"guard/risk/shell"
)

// This file follows a command's statements, keeping every directory that it may be in
// and every value that a variable may have.

const (
	maxNesting = 8
	maxRounds  = 3
)

// state is what a shell may be like at one point. Its slice and map are never changed, so a copy is a snapshot.
type state struct {
	// previous holds the directories to which cd - may lead.
	dirs, previous []string
	vars           map[string]*variable
	nesting        int
}

// variable is one that the command sets.
type variable struct {
	values lines
	// inherited is set if it may still have the environment's value.
	inherited bool
}

var inheritedOnly = &variable{noLines, true}

// input is a statement's standard input.
type input struct {
	lines lines
	piped bool
}

func (s *state) get(name string) *variable {
	if v, set := s.vars[name]; set {
		return v
	}
	return inheritedOnly
}

func (s *state) set(name string, v variable) {
	vars := map[string]*variable{}
	maps.Copy(vars, s.vars)
	vars[name], s.vars = &v, vars
}

// maySet adds values to those that a variable may have.
func (s *state) maySet(name string, values lines) {
	s.set(name, variable{either(s.get(name).values, values), s.get(name).inherited})
}

// merge makes s the state after a fork, of which other is the other end.
func (s *state) merge(other state) {
	s.dirs, s.previous = unique(slices.Concat(s.dirs, other.dirs)), unique(slices.Concat(s.previous, other.previous))
	vars := map[string]*variable{}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(s.vars)), slices.Collect(maps.Keys(other.vars))) {
		a, b := s.get(name), other.get(name)
		vars[name] = a
		if a != b {
			vars[name] = &variable{either(a.values, b.values), a.inherited || b.inherited}
		}
	}
	s.vars = vars
}

func (r *reach) script(text string, s *state, in input) lines {
	file, err := shell.Parse(text)
	if s.nesting++; err != nil || s.nesting > maxNesting || !r.spend(len(text)/16) {
		return anyLines // and the reading of its text makes it unknown
	}
	defer func() { s.nesting-- }()
	return r.statements(file.Stmts, s, in)
}

func (r *reach) statements(list []*syntax.Stmt, s *state, in input) lines {
	var out []lines
	for _, statement := range list {
		out = append(out, r.statement(statement, s, in))
	}
	return either(out...)
}

// perhaps follows statements that may be passed over.
func (r *reach) perhaps(list []*syntax.Stmt, s *state, in input) lines {
	before := *s
	defer s.merge(before)
	return r.statements(list, s, in)
}

func (r *reach) statement(statement *syntax.Stmt, s *state, in input) lines {
	before, outer, out := *s, in, noLines
	for _, redirect := range statement.Redirs {
		// A command whose redirection fails is passed over, and its complaints may be read as its output.
		if redirect.Word.Lit() != "/dev/null" {
			defer s.merge(before)
		}
		if (redirect.Op == syntax.DplOut || redirect.Op == syntax.DplIn) && !among(redirect.Word.Lit(), "2 -") {
			out = anyLines
		}
		in = r.redirect(redirect, *s, in)
	}
	if statement.Background {
		defer s.merge(before)
	}
	if simple, ok := statement.Cmd.(*syntax.CallExpr); ok {
		return either(out, r.simple(simple, s, outer, in))
	}
	return either(out, r.command(statement.Cmd, s, in))
}

func (r *reach) command(node syntax.Command, s *state, in input) lines {
	switch node := node.(type) {
	case nil:
		return noLines
	case *syntax.Block:
		return r.statements(node.Stmts, s, in)
	case *syntax.Subshell:
		return r.statements(node.Stmts, new(*s), in)
	case *syntax.BinaryCmd:
		return r.binary(node, s, in)
	case *syntax.IfClause:
		out := either(r.statements(node.Cond, s, in), r.perhaps(node.Then, s, in))
		if before := *s; node.Else != nil {
			defer s.merge(before)
			out = either(out, r.command(node.Else, s, in))
		}
		return out
	case *syntax.WhileClause:
		return r.loop(node, s, func() lines { return either(r.statements(node.Cond, s, in), r.perhaps(node.Do, s, in)) })
	case *syntax.ForClause:
		if each, ok := node.Loop.(*syntax.WordIter); ok {
			return r.forEach(node, each, s, in)
		}
	case *syntax.FuncDecl:
		r.setsUnseen = true
	case *syntax.DeclClause:
		for _, assign := range node.Args {
			r.assign(assign, s, in)
		}
		return noLines
	}
	return r.parts(node, s, in)
}

// parts follows whatever is inside a node, as what may or may not run.
func (r *reach) parts(root syntax.Node, s *state, in input) lines {
	out := noLines
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			out = either(out, r.perhaps([]*syntax.Stmt{node}, s, in))
		case *syntax.Word:
			r.prepare([]*syntax.Word{node}, *s, in)
		default:
			return true
		}
		return false
	})
	return out
}

func (r *reach) binary(node *syntax.BinaryCmd, s *state, in input) lines {
	if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
		piped := input{r.statement(node.X, new(*s), in), true}
		if node.Op == syntax.PipeAll {
			piped.lines = either(piped.lines, anyLines)
		}
		return r.perhaps([]*syntax.Stmt{node.Y}, s, piped) // zsh runs the last part itself
	}
	// Each link of a && b && c runs only after all before it, and the chain may end after any.
	chain := []*syntax.Stmt{node.X, node.Y}
	for node.Op == syntax.AndStmt && !chain[0].Negated && len(chain[0].Redirs) == 0 {
		inner, ok := chain[0].Cmd.(*syntax.BinaryCmd)
		if !ok || inner.Op != syntax.AndStmt {
			break
		}
		chain = append([]*syntax.Stmt{inner.X, inner.Y}, chain[1:]...)
	}
	out := noLines
	for _, link := range chain {
		c, simple := link.Cmd.(*syntax.CallExpr)
		if node.Op == syntax.AndStmt && simple && !link.Negated && len(c.Args) == 2 && c.Args[0].Lit() == "cd" {
			// It may fail, but what follows it in the chain is surely where it leads.
			failed := *s
			r.statement(link, &failed, in)
			defer s.merge(failed)
			r.arriving = c
		}
		out = either(out, r.statement(link, s, in))
		r.arriving = nil
		defer s.merge(*s)
	}
	return out
}

func (r *reach) forEach(node *syntax.ForClause, each *syntax.WordIter, s *state, in input) lines {
	values := r.prepare(each.Items, *s, in).fields()
	if !each.InPos.IsValid() {
		values = s.get("@").values
	}
	if node.Select {
		values = either(values, anyLines)
	}
	return r.loop(&syntax.Block{Stmts: node.Do}, s, func() lines {
		defer s.merge(*s)
		s.set(each.Name.Value, variable{values: values})
		return r.statements(node.Do, s, in)
	})
}

// loop follows a body until it leads to no new directory. What one round sets may be anything in the next.
func (r *reach) loop(body syntax.Node, s *state, round func() lines) lines {
	for node := range syntax.Preorder(body) {
		if assign, ok := node.(*syntax.Assign); ok && assign.Name != nil {
			s.maySet(assign.Name.Value, anyLines)
		} else if each, ok := node.(*syntax.WordIter); ok {
			s.maySet(each.Name.Value, anyLines)
		}
	}
	out := noLines
	for i := 0; i <= maxRounds && r.spend(100); i++ {
		if i == maxRounds {
			s.dirs = append(slices.Clone(s.dirs), "/"+anyText)
		}
		before := s.dirs
		out = either(out, round())
		if len(unique(slices.Concat(before, s.dirs))) == len(before) {
			break
		}
	}
	return out
}

func (r *reach) assign(assign *syntax.Assign, s *state, in input) {
	switch {
	case assign.Name == nil || assign.Array != nil:
		r.parts(assign, s, in)
	case assign.Append:
		r.parts(assign, s, in)
		s.set(assign.Name.Value, variable{anyLines, s.get(assign.Name.Value).inherited})
	case assign.Value != nil:
		s.set(assign.Name.Value, variable{values: r.prepare([]*syntax.Word{assign.Value}, *s, in).whole()})
	case !assign.Naked:
		s.set(assign.Name.Value, variable{values: just("")})
	}
}

func (r *reach) redirect(redirect *syntax.Redirect, s state, in input) input {
	word := redirect.Word
	if redirect.Hdoc != nil {
		word = redirect.Hdoc
	}
	process, isProcess := word.Parts[0].(*syntax.ProcSubst)
	if isProcess && len(word.Parts) == 1 && redirect.Op == syntax.RdrIn && redirect.N == nil {
		return input{r.statements(process.Stmts, &s, in), process.Op == syntax.CmdIn}
	}
	words, fed := r.prepare([]*syntax.Word{word}, s, in), noLines
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		fed = words.whole()
	case syntax.DplIn:
		fed = anyLines
	default:
		reads := redirect.Op == syntax.RdrIn || redirect.Op == syntax.RdrInOut
		words.each(func(dir string, names []string) {
			c := call{reach: r, dir: dir, in: input{lines: anyLines}}
			for _, name := range names {
				if reads {
					c.readTree(name, true, everything) // a folder can be searched as /dev/stdin
					fed = either(fed, c.linesIn(name))
				}
				if redirect.Op != syntax.RdrIn && (redirect.Op != syntax.DplOut || strings.Trim(name, "0123456789-") != "") {
					c.change(action.Placed, name)
				}
			}
		})
		if !reads && redirect.N == nil {
			return in
		}
	}
	if redirect.N != nil && redirect.N.Value != "0" {
		return in
	}
	return input{lines: fed}
}

// simple follows a program and its arguments. Those are expanded before its input is redirected.
func (r *reach) simple(node *syntax.CallExpr, s *state, outer, in input) lines {
	words, during := r.prepare(node.Args, *s, outer), *s
	for _, assign := range node.Assigns {
		r.assign(assign, &during, input{lines: either(outer.lines, in.lines)})
	}
	if len(node.Args) == 0 {
		*s = during
		return noLines
	}
	s.merge(during) // a POSIX shell keeps them after some builtins
	run := func() (out []lines, dirs, previous []string) {
		words.each(func(dir string, argv []string) {
			c := call{reach: r, shell: new(during), dir: dir, in: in, succeeds: r.arriving == node}
			c.shell.dirs = []string{dir}
			out = append(out, c.run(argv))
			dirs = append(dirs, c.shell.dirs...)
			if r.spend(len(c.shell.previous) / 16) {
				previous = append(previous, c.shell.previous...)
			}
		})
		return out, dirs, previous
	}
	if name := node.Args[0].Lit(); among(name, namesOnly) || name == "find" && !findActs(node.Args) {
		return onDemand(func() []string { out, _, _ := run(); return either(out...)() })
	}
	out, dirs, previous := run()
	if len(dirs) > 0 {
		s.dirs, s.previous = unique(dirs), unique(previous)
	}
	return either(out...)
}

// changeDirectory leaves the old directory only where cd is sure to succeed.
func (c call) changeDirectory(args []string) {
	targets := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return among(arg, "-L -P -e --") })
	if len(targets) == 0 {
		targets = []string{c.env.get("HOME")}
	}
	sure := len(targets) == 1 && len(args) <= 1
	if targets[0] == "-" {
		targets, sure = c.shell.previous, sure && len(c.shell.previous) == 1
	}
	var reached []string
	for _, target := range targets {
		paths := c.locate(target)
		sure = sure && len(paths) == 1 && !strings.Contains(target, anyNumber) && target[0] != '-'
		for _, path := range paths {
			// Bash takes a .. by the letter first, and failing that as the system does.
			switch clean := filepath.Clean(path); {
			case unknown(path) || strings.Contains(path, "/proc/"):
				reached, sure = append(reached, "/"+anyText, clean), false
			case sure && places.IsFolder(path) && permits(clean, unix.X_OK) && c.places.Resolve(clean) == c.places.Resolve(path):
				reached = append(reached, clean)
			default:
				reached, sure = append(reached, clean, c.places.Resolve(path)), false
			}
		}
	}
	previous := []string{c.dir}
	if !sure && (!c.succeeds || len(reached) == 0 || len(args) != 1 || isOption(args[0])) {
		reached, previous = append(reached, c.dir), append(previous, c.shell.previous...)
	}
	c.shell.dirs, c.shell.previous = unique(reached), previous
}
