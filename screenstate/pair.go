package screenstate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"guard/action"
	"guard/internal/safetext"
)

const (
	maxFileSize = 128 << 20
	maxPixels   = 16384 * 8192
)

// Pair names two saved screenshots of one window.
type Pair struct {
	Before, After string
	// Facts is optional.
	Facts         string
	Window, Caret image.Rectangle
}

// Load reads the files. Its error wraps action.ErrInvalid.
func (p Pair) Load() (before, after State, err error) {
	if err := p.load(&before, &after); err != nil {
		return before, after, fmt.Errorf("%w: %w", action.ErrInvalid, err)
	}
	return before, after, nil
}

func (p Pair) load(before, after *State) error {
	if err := p.loadPixels(p.Before, before); err != nil {
		return err
	}
	if err := p.loadPixels(p.After, after); err != nil || p.Facts == "" {
		return err
	}
	data, err := readFile(p.Facts)
	if err != nil {
		return err
	}
	if err := applyFacts(data, before, after); err != nil {
		return fmt.Errorf("%s: %w", p.Facts, err)
	}
	return nil
}

func (p Pair) loadPixels(path string, state *State) error {
	data, err := readFile(path)
	if err != nil {
		return err
	}
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err == nil && size.Width*size.Height > maxPixels {
		return fmt.Errorf("%s is %dx%d, past the limit of %d pixels", path, size.Width, size.Height, maxPixels)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	screen := Copy(decoded, decoded.Bounds())
	if !p.Window.In(screen.Rect) {
		return fmt.Errorf("the window reaches outside %s, which is %s", path, sizeText(screen.Rect.Size()))
	}
	state.Pixels, state.Caret = []*image.RGBA{Copy(screen, p.Window)}, p.Caret
	state.Screen, err = Hash(screen)
	return err
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is past the limit of %d MiB", path, maxFileSize>>20)
	}
	return data, err
}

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
	var file struct{ Before, After facts }
	if err := json.Unmarshal(safetext.Decode(data), &file); err != nil {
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
		slices.Sort(n.states)
		if slices.Contains(n.states, "SHOWING") {
			state.Controls = append(state.Controls, fmt.Sprintf("%q %q %q %q", n.role, n.name, n.text, n.states))
		}
	}
	return nil
}
