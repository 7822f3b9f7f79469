package screenstate

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"guard/internal/safetext"
)

// facts is one side of a facts file. The file's record of the active window is
// not compared, since a prompt in a window of its own takes the focus.
type facts struct {
	Nodes *[]node     `json:"nodes"`
	XID   json.Number `json:"xid"`
	Rect  [4]int      `json:"rect"`
	Title string      `json:"title"`
}

// node is stored as [role, name, text, [states]].
type node struct {
	role, name, text string
	states           []string
}

func (n *node) UnmarshalJSON(data []byte) error {
	parts := []any{&n.role, &n.name, &n.text, &n.states}
	if err := json.Unmarshal(data, &parts); err != nil || len(parts) != 4 {
		return errors.New("a node is not [role, name, text, [states]]")
	}
	return nil
}

func applyFacts(data []byte, before, after *State) error {
	data = safetext.Decode(data)
	var file struct{ Before, After facts }
	if err := json.Unmarshal(data, &file); err != nil {
		return err
	}
	return errors.Join(file.Before.apply(before, "before"), file.After.apply(after, "after"))
}

func (f facts) apply(state *State, side string) error {
	if f.Nodes == nil {
		return fmt.Errorf("%q has no list of nodes", side)
	}
	id, err := strconv.ParseUint(string(f.XID), 10, 32)
	if err != nil && f.XID != "" {
		return fmt.Errorf("the xid of %q is not a window id", side)
	}
	state.Window = Window{
		ID: uint32(id), Title: f.Title,
		Bounds: image.Rect(0, 0, f.Rect[2], f.Rect[3]).Add(image.Pt(f.Rect[0], f.Rect[1])),
	}
	for _, n := range *f.Nodes {
		for i := range n.states {
			n.states[i] = strings.ToUpper(n.states[i])
		}
		if slices.Sort(n.states); slices.Contains(n.states, "SHOWING") {
			state.Controls = append(state.Controls, fmt.Sprintf("%q %q %q %q", n.role, n.name, n.text, n.states))
		}
	}
	return nil
}
