package shell

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop/command"
	"guard/internal/safetext"
)

// A hook is a program that an agent asks before each tool call. The agent then runs the tool itself.

const (
	maxInput    = 4 << 20
	maxToolName = 256
	maxSession  = 64
)

// call is what guard reads of an event. One for a skill's command has the form of one for Bash.
type call struct {
	event, tool, directory string
	input                  command.ToolInput
	// session is Claude Code's, which makes its calls one run.
	session string
}

// ClaudeCode judges the event on in. It returns nil if guard has no objection.
func ClaudeCode(ctx context.Context, in io.Reader) error {
	c, err := readCall(in)
	if err != nil {
		return action.Invalid("%v", err)
	}
	caller := gate.Caller{Agent: "claude-code", Run: safetext.Line(c.session, maxSession), Execute: true}
	p, err := c.proposal()
	if err != nil {
		return err
	}
	if p.Directory == "" || (c.reads() || c.prompts()) && !p.Guarded() { // these take no step, and so have no row
		return unlessHalted(ctx, caller)
	}
	if strings.HasPrefix(strings.ToLower(c.tool), "mcp__") && p.Blind != "" && p.Tree == "" {
		caller.Origin = gate.FromMCP
	}
	return Submit(ctx, gate.FromHook, caller, p, func(context.Context, bool) (action.Delivery, error) {
		if err := p.Recheck(c.directory); err != nil {
			return action.NotDelivered, err
		}
		return action.LeftToAgent, nil
	})
}

// readCall matches keys exactly and takes the last of a repeated one, as JavaScript does.
func readCall(in io.Reader) (c call, err error) {
	data, err := io.ReadAll(io.LimitReader(safetext.NewReader(in), maxInput+1))
	var fields map[string]json.RawMessage
	switch {
	case err != nil:
		return c, fmt.Errorf("cannot read the hook's input: %w", err)
	case len(data) > maxInput:
		return c, fmt.Errorf("the hook's input is past the limit of %d MiB", maxInput>>20)
	case !utf8.Valid(data):
		return c, errors.New("the hook's input is not valid UTF-8")
	case json.Unmarshal(data, &fields) != nil || fields == nil:
		return c, errors.New("the hook's input is not one JSON object")
	}
	take := func(key, kind string, into any) error {
		if value, ok := fields[key]; ok && json.Unmarshal(value, into) != nil {
			return fmt.Errorf("the hook's %q is not %s", key, kind)
		}
		return nil
	}
	err = cmp.Or(
		take("hook_event_name", "a string", &c.event), take("tool_name", "a string", &c.tool),
		take("cwd", "a string", &c.directory), take("tool_input", "an object", &c.input), take("session_id", "a string", &c.session),
	)
	switch {
	case err != nil:
		return c, err
	case c.event != "" && !among(c.event, "PreToolUse PreSkillShellCommand"):
		return c, fmt.Errorf("this hook is for PreToolUse and PreSkillShellCommand, not %.40q", c.event)
	case c.tool == "" || len(c.tool) > maxToolName:
		return c, fmt.Errorf(`the hook's input needs a "tool_name" of at most %d bytes`, maxToolName)
	case c.input == nil:
		return c, errors.New(`the hook's input has no "tool_input"`)
	}
	return c, nil
}

// proposal is empty for a call that reaches nothing that guard judges.
func (c call) proposal() (command.Proposal, error) {
	switch {
	case c.converses(), c.isGuards(), c.prompts() && c.readingNamed() == "":
		return command.Proposal{}, nil
	case c.prompts():
		return c.readingAs(c.readingNamed())
	case c.reads():
		return c.reading()
	case c.writes():
		return c.writing()
	case !c.runsCommand():
		return command.ResolveTool(c.tool, c.input, c.directory, project())
	}
	var text string
	if json.Unmarshal(c.input["command"], &text) != nil || strings.TrimSpace(text) == "" {
		return command.Proposal{}, action.Invalid(`the %s tool's "command" is missing, empty or not a string`, c.tool)
	}
	return command.ResolveForAgent(text, c.directory, c.tool == "Monitor" || c.isSet("run_in_background"))
}

// reads is true of Claude Code's own tools that show what files hold.
func (c call) reads() bool { return c.tool == "Read" || c.tool == "NotebookRead" || c.tool == "Grep" }

// reading gives such a tool the form of the command that would read the same files.
func (c call) reading() (command.Proposal, error) {
	field := map[string]string{}
	for _, key := range []string{"file_path", "notebook_path", "path", "glob", "type"} {
		var text string
		if value, ok := c.input[key]; ok && json.Unmarshal(value, &text) != nil {
			return command.Proposal{}, action.Invalid("the %s tool's %q is not a string", c.tool, key)
		}
		field[key] = strings.TrimSpace(text)
	}
	words, path := []string{"cat"}, cmp.Or(field["file_path"], field["notebook_path"])
	if c.tool == "Grep" {
		words, path = []string{"rg", "--hidden"}, cmp.Or(field["path"], ".")
		for glob := range strings.FieldsSeq(field["glob"]) {
			for _, one := range splitGlob(glob) {
				words = append(words, "--glob="+one)
			}
		}
		if field["type"] != "" {
			words = append(words, "--type="+field["type"])
		}
		words = append(words, "--glob=!.git", "-e", ".")
	}
	home := ""
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, path = "~/", strings.TrimPrefix(path[1:], "/")
	}
	words = append(words, "--", path)
	for i, word := range words {
		var err error
		if words[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			return command.Proposal{}, action.Invalid("the %s tool's input cannot name a file: %v", c.tool, err)
		}
	}
	words[len(words)-1] = home + words[len(words)-1]
	return c.readingAs(strings.Join(words, " "))
}

func (c call) readingAs(text string) (command.Proposal, error) {
	p, err := command.Resolve(text, c.directory)
	p.Tool, p.Installed = c.tool, true // the tool needs neither program
	return p, err
}

// splitGlob takes commas to part globs, unless they are in braces.
func splitGlob(glob string) []string {
	if strings.Contains(glob, "{") {
		return []string{glob}
	}
	return strings.FieldsFunc(glob, func(r rune) bool { return r == ',' })
}

// timeToWithdraw is how long a judgement that has run out of time has to withdraw its prompt and write the log.
const timeToWithdraw = 2 * time.Second

// Within returns judge's error, or one of its own if judge panics or overruns,
// even if it never returns. An agent lets a tool run when its hook hangs or crashes.
func Within(ctx context.Context, limit time.Duration, judge func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the hook reached its deadline of %v with no decision", limit))
	defer cancel()
	verdict := make(chan error, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				verdict <- fmt.Errorf("guard failed before it could decide: %v", fault)
			}
		}()
		verdict <- judge(ctx)
	}()
	select {
	case err := <-verdict:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-verdict:
		return err
	case <-time.After(timeToWithdraw):
		return context.Cause(ctx)
	}
}
