package agentdesktop

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"guard/action"
)

// maxElementWait, in milliseconds, is the program's default wait for an element
// to become usable. A longer one would let input land long after it was checked.
const maxElementWait = 5000

// Order is what an action's Element holds here: the command to run and what it
// is aimed at. So an approval, which binds the action, binds the whole command line.
type Order struct {
	// Command lacks its text or key, which are the action's Text and Chord.
	Command Command
	// Ref is the element aimed at, if any, and Snapshot the snapshot of a bare ref.
	Ref, Snapshot string
	// NeedsFocus refuses the step unless Ref holds the keyboard focus.
	NeedsFocus bool
	// File is the path that the step asks to write.
	File string
	// OnlyAsks runs nothing: a later step writes File.
	OnlyAsks bool
	// GivesBack puts the user's text back on the clipboard, which does not make it the agent's.
	GivesBack bool
}

// Element spells the order for action.Action.
func (o Order) Element() string {
	encoded, err := json.Marshal(o)
	if err != nil {
		panic(err) // it holds only strings and booleans
	}
	return string(encoded)
}

func orderOf(a action.Action) (o Order, err error) {
	if json.Unmarshal([]byte(a.Element), &o) != nil || o.Command.Name == "" {
		return o, fmt.Errorf("%w: %s names no agent-desktop command", action.ErrInvalid, a.Op)
	}
	return o, nil
}

// command gives the line for one step, which the gate may have split from the
// order's own operation. app is the application that a key was judged for.
func (o Order) command(a action.Action, app string) Command {
	c := o.Command
	c.Flags = map[string]string{}
	maps.Copy(c.Flags, o.Command.Flags)
	switch {
	case a.Op == action.Key && c.Name == "type", c.Name == "press":
		c.Name, c.Args = "press", []string{spell(a.Chord)}
		delete(c.Flags, "snapshot")
		delete(c.Flags, "timeout-ms")
		// Without this the key would go to whatever has the focus after the prompt.
		if app != "" {
			c.Flags["app"] = app
		}
	case a.Op == action.Focus && c.Name == "type":
		c.Name = "focus"
	case a.Op == action.Click && c.Name == "double-click":
		c.Name = "click"
	case c.Name == "type", c.Name == "set-value", c.Name == "select":
		c.Args = []string{o.Ref, a.Text}
	case c.Name == "clipboard-set" && !c.Has("image") && !c.Has("file-url"):
		c.Args = []string{a.Text}
	}
	if wait, err := strconv.Atoi(c.Flags["timeout-ms"]); err != nil || wait > maxElementWait {
		delete(c.Flags, "timeout-ms")
	}
	return c
}

var keyNames = map[string]string{"BackSpace": "backspace", "Delete": "forwarddelete", "Page_Up": "pageup", "Page_Down": "pagedown"}

func spell(chord action.Chord) string {
	if name, differs := keyNames[chord.Key]; differs {
		chord.Key = name
	}
	return strings.ToLower(chord.String())
}
