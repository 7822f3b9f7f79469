package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop/command"
	"guard/internal/safetext"
)

// A hook is a program that an agent asks before each tool call. The agent then runs the tool itself.

const (
	maxInput    = 4 << 20
	maxToolName = 256
)

// call is what guard reads of a PreToolUse event.
type call struct {
	event, tool, directory string
	input                  map[string]json.RawMessage
}

// ClaudeCode judges the PreToolUse event on in. It returns nil if guard has no objection.
func ClaudeCode(ctx context.Context, in io.Reader) error {
	c, err := readCall(in)
	if err != nil {
		return fmt.Errorf("%w: %w", action.ErrInvalid, err)
	}
	if c.showsNoFile() {
		return nil
	}
	p, err := c.proposal()
	if err != nil || c.reads() && !p.Guarded() {
		return err
	}
	caller := gate.Caller{Agent: "claude-code", Execute: true}
	if c.isMCP() {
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
	for _, field := range []struct {
		key, kind string
		into      any
	}{{"hook_event_name", "a string", &c.event}, {"tool_name", "a string", &c.tool}, {"cwd", "a string", &c.directory}, {"tool_input", "an object", &c.input}} {
		if value, ok := fields[field.key]; ok && json.Unmarshal(value, field.into) != nil {
			return c, fmt.Errorf("the hook's %q is not %s", field.key, field.kind)
		}
	}
	switch {
	case c.event != "" && c.event != "PreToolUse":
		return c, fmt.Errorf("this hook is for PreToolUse, not %.40q", c.event)
	case c.tool == "" || len(c.tool) > maxToolName:
		return c, fmt.Errorf(`the hook's input needs a "tool_name" of at most %d bytes`, maxToolName)
	case c.input == nil:
		return c, errors.New(`the hook's input has no "tool_input"`)
	}
	return c, nil
}

func (c call) isMCP() bool { return strings.HasPrefix(strings.ToLower(c.tool), "mcp__") }

// showsNoFile is true of Claude Code's own tools that change nothing outside its conversation, and show at most the names of files.
func (c call) showsNoFile() bool {
	return slices.Contains([]string{"Glob", "LS", "TodoWrite", "AskUserQuestion", "ExitPlanMode"}, c.tool)
}

// proposal gives a tool that guard cannot judge the form of a command, whose
// comment shows the rest of the input, so that the person sees all of it.
func (c call) proposal() (command.Proposal, error) {
	if c.reads() {
		return c.reading()
	}
	var text string
	hasCommand := json.Unmarshal(c.input["command"], &text) == nil && strings.TrimSpace(text) != ""
	if c.tool == "Bash" {
		if !hasCommand {
			return command.Proposal{}, fmt.Errorf(`%w: the Bash tool's "command" is missing, empty or not a string`, action.ErrInvalid)
		}
		p, err := command.Resolve(text, c.directory)
		return p.Inheriting(), err
	}
	rest := maps.Clone(c.input)
	if hasCommand {
		delete(rest, "command")
	} else {
		text = ""
	}
	if len(rest) > 0 || !hasCommand {
		var comment strings.Builder
		encoder := json.NewEncoder(&comment)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(rest); err != nil {
			return command.Proposal{}, err
		}
		if hasCommand {
			text += "\n"
		}
		text += "# " + strings.TrimSpace(comment.String())
	}
	p, err := command.Resolve(text, c.directory)
	p.Tool, p.Blind = c.tool, "guard cannot see what this tool does with its input"
	return p, err
}
