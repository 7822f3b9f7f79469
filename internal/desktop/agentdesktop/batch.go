package agentdesktop

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/jsonfield"
)

const (
	maxEntries    = 64
	maxBatchBytes = 1 << 20
)

// flagsByKey lists the arguments of an entry that are not named as their flag is.
var flagsByKey = map[string]string{"snapshot_id": "snapshot", "states": "state", "args": "arg"}

type entry struct {
	Command string         `json:"command"`
	Args    map[string]any `json:"args"`
	Session *string        `json:"session"`
}

// Entries returns the commands of a batch, each with the batch's global flags.
// One bad entry refuses them all, with an error that wraps action.ErrInvalid.
func (c Command) Entries() ([]Command, error) {
	switch {
	case c.Name != "batch" || len(c.Args) != 1:
		return nil, action.Invalid("only a batch has entries")
	case len(c.Args[0]) > maxBatchBytes:
		return nil, action.Invalid("the batch is past the limit of %d bytes", maxBatchBytes)
	case c.Has("wait-for") || c.Has("wait-for-gone") || c.Has("wait-timeout"):
		return nil, action.Invalid("a batch takes no --wait flag; add a wait entry")
	}
	decoder := json.NewDecoder(bytes.NewReader([]byte(c.Args[0])))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	var entries []entry
	// The decoder's own errors would quote the input.
	if !json.Valid([]byte(c.Args[0])) || decoder.Decode(&entries) != nil || entries == nil {
		return nil, action.Invalid("a batch is a JSON array of {command, args, session}")
	}
	if name, twice := jsonfield.Repeated([]byte(c.Args[0])); twice {
		return nil, action.Invalid("an entry of the batch gives %.40q twice", name)
	}
	if len(entries) > maxEntries {
		return nil, action.Invalid("the batch is past the limit of %d entries", maxEntries)
	}
	commands := make([]Command, len(entries))
	for i, e := range entries {
		var err error
		if commands[i], err = e.parse(c.Flags); err != nil {
			return nil, fmt.Errorf("batch entry %d: %w", i, err)
		}
	}
	return commands, nil
}

// parse goes by way of a command line, so that an entry can say nothing that a line cannot.
func (e entry) parse(batchFlags map[string]string) (Command, error) {
	form, known := grammar[e.Command]
	switch {
	case !known:
		return Command{}, action.Invalid("guard does not know the command %.40q", e.Command)
	case e.Command == "batch":
		return Command{}, action.Invalid("a batch cannot hold a batch")
	}
	c := Command{Name: e.Command, Flags: maps.Clone(batchFlags), Repeated: map[string][]string{}}
	if c.Flags == nil {
		c.Flags = map[string]string{}
	}
	maps.DeleteFunc(c.Flags, func(name, _ string) bool { _, global := globals.flags[name]; return !global })
	if e.Session != nil {
		c.Flags["session"] = *e.Session
	}
	maps.DeleteFunc(e.Args, func(_ string, value any) bool { return value == nil })
	if form.subcommands != nil {
		sub := e.subcommand()
		if form, known = form.subcommands[sub]; !known {
			return Command{}, action.Invalid("%s has no such action", e.Command)
		}
		c.Args = []string{sub}
		delete(e.Args, "action")
	}
	for _, key := range form.args {
		word, given := scalar(e.Args[key])
		if !given {
			break
		}
		c.Args = append(c.Args, word)
		delete(e.Args, key)
	}
	for _, key := range slices.Sorted(maps.Keys(e.Args)) {
		name := cmp.Or(flagsByKey[key], strings.ReplaceAll(key, "_", "-"))
		if kind, known := form.flags[name]; !known || c.Has(name) || !c.set(name, kind, e.Args[key]) {
			return Command{}, action.Invalid("%s has an argument that is unknown, repeated or of the wrong type", e.Command)
		}
	}
	if form.endsInText && len(c.Args) < len(form.args) && !slices.ContainsFunc(form.insteadOfText, c.Has) {
		return Command{}, action.Invalid("%s lacks its text", e.Command)
	}
	return Parse(c.Argv())
}

func (e entry) subcommand() string {
	if named, given := e.Args["action"]; given {
		sub, _ := scalar(named)
		return sub
	}
	if e.Args["name"] != nil {
		return "get"
	}
	return "list"
}

// set reports whether the value is of the flag's kind.
func (c Command) set(name string, kind flagKind, value any) (ok bool) {
	switch kind {
	case switchFlag:
		var on bool
		if on, ok = value.(bool); on {
			c.Flags[name] = ""
		}
	case repeatedFlag:
		var items []any
		items, ok = value.([]any)
		for _, item := range items {
			word, isScalar := scalar(item)
			c.Repeated[name], ok = append(c.Repeated[name], word), ok && isScalar
		}
	case valueFlag, portFlag:
		c.Flags[name], ok = scalar(value)
	}
	return ok
}

func scalar(value any) (string, bool) {
	if number, ok := value.(json.Number); ok {
		return number.String(), true
	}
	word, ok := value.(string)
	return word, ok
}
