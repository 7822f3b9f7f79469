package agentdesktop

import (
	"maps"
	"slices"
)

// Command is one parsed command line.
type Command struct {
	Name string
	// Args are the positional arguments. A subcommand, such as "start" of
	// "session", is the first.
	Args []string
	// Flags holds the command's own flags and the global ones, by long name
	// without dashes. A switch has the value "".
	Flags map[string]string
	// Repeated holds the flags that may be given several times, such as "modifiers".
	Repeated map[string][]string
}

// Has reports whether a flag was given.
func (c Command) Has(flag string) bool {
	_, given := c.Flags[flag]
	return given || len(c.Repeated[flag]) > 0
}

// Arg returns a positional argument, or "" if there are fewer.
func (c Command) Arg(index int) string {
	if index >= len(c.Args) {
		return ""
	}
	return c.Args[index]
}

// Argv spells the command so that it can be read in only one way: each value
// is joined to its flag, and the arguments follow "--".
func (c Command) Argv() []string {
	argv, args := []string{c.Name}, c.Args
	form := grammar[c.Name]
	if form.subcommands != nil && len(args) > 0 {
		form, argv, args = form.subcommands[args[0]], append(argv, args[0]), args[1:]
	}
	for _, name := range slices.Sorted(maps.Keys(c.Flags)) {
		if kind, _ := form.flag(name); kind == switchFlag {
			argv = append(argv, "--"+name)
		} else {
			argv = append(argv, "--"+name+"="+c.Flags[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Repeated)) {
		for _, value := range c.Repeated[name] {
			argv = append(argv, "--"+name+"="+value)
		}
	}
	if len(args) > 0 || form.endsInText {
		argv = append(append(argv, "--"), args...)
	}
	return argv
}
