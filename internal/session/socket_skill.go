package session

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"guard/action"
)

// skillResult is what the stand-in prints, and its exit status.
type skillResult struct {
	Output json.RawMessage `json:"output"`
	Exit   int             `json:"exit"`
}

// skill answers one command line of agent-desktop. The back end is always
// guard's own, which refuses every flag that names a file or a program.
func (x *exchange) skill(ctx context.Context) (reply, error) {
	if slices.ContainsFunc(x.request.Argv, func(word string) bool { return strings.ContainsRune(word, utf8.RuneError) }) {
		return reply{}, action.Invalid("an argument holds a lone surrogate or the replacement character")
	}
	x.session.Caller = x.session.Caller.InBatch()
	output, exit, err := x.server.Skill(ctx, x.request.Argv, x.session, overheard{x})
	if err != nil {
		return reply{}, err
	}
	return reply{Skill: &skillResult{output, exit}}, nil
}

// overheard tells the host of a skill's actions.
type overheard struct{ *exchange }

func (o overheard) Check(actions ...action.Action) error { return o.session.Check(actions...) }

func (o overheard) Do(ctx context.Context, actions ...action.Action) ([]action.Outcome, error) {
	outcomes, err := o.session.Do(ctx, actions...)
	o.heard(outcomes, err)
	return outcomes, err
}

// Skill has the host answer one command line of agent-desktop.
func (c *Client) Skill(ctx context.Context, argv []string) (output json.RawMessage, exit int, err error) {
	last, err := c.ask(ctx, request{Call: "skill", Argv: argv})
	if last.Skill == nil {
		return nil, 0, lacking(err)
	}
	return last.Skill.Output, last.Skill.Exit, err
}
