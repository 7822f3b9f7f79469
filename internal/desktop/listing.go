package desktop

import (
	"fmt"
	"image"
	"strconv"
	"strings"
)

// Listing is one window's controls, and the windows round it. Its strings come
// from applications: they are bounded, and Text quotes them.
type Listing struct {
	Window ListedWindow
	// Menu is set when Controls are the entries of the window's open menus.
	Menu     bool
	Controls []Control
	// Omitted counts the controls past the limits.
	Omitted int
	// Blind, when not empty, says why there are no controls.
	Blind string
	// Others are the remaining windows, topmost first.
	Others []ListedWindow
}

// ListedWindow is a showing window.
type ListedWindow struct {
	App, Title string
	Focused    bool
	// At is an uncovered point of its title bar; nil if there is none.
	At *image.Point
}

// Control is one control, or a piece of text.
type Control struct {
	Role, Name string
	// Value is a field's text; never a password's.
	Value  string
	States []string
	// At is where to click; nil for plain text, and under another window.
	At *image.Point
}

// Text gives a line for each control and window. place turns a point of the
// screen into the coordinates that the reader uses.
func (l Listing) Text(place func(image.Point) image.Point) string {
	var text strings.Builder
	line := func(at *image.Point, words ...string) {
		if at != nil {
			p := place(*at)
			fmt.Fprintf(&text, "(%d, %d) ", p.X, p.Y)
		}
		text.WriteString(strings.Join(words, " ") + "\n")
	}
	switch {
	case l.Blind != "":
		line(nil, "No controls:", l.Blind+".")
	case l.Menu:
		line(nil, "Open menu of", l.Window.describe()+":")
	default:
		line(nil, "Controls of", l.Window.describe()+":")
	}
	for _, c := range l.Controls {
		line(c.At, c.describe()...)
	}
	if l.Omitted > 0 {
		line(nil, strconv.Itoa(l.Omitted), "more controls are left out.")
	}
	if len(l.Others) > 0 {
		line(nil, "Other windows, topmost first:")
	}
	for _, w := range l.Others {
		line(w.At, w.describe())
	}
	return text.String()
}

func (w ListedWindow) describe() string {
	text := fmt.Sprintf("window %q of %q", w.Title, w.App)
	if w.Focused {
		text += " [focused]"
	}
	return text
}

func (c Control) describe() []string {
	words := []string{c.Role}
	if c.Name != "" {
		words = append(words, strconv.Quote(c.Name))
	}
	if c.Value != "" {
		words = append(words, "value="+strconv.Quote(c.Value))
	}
	if len(c.States) > 0 {
		words = append(words, "["+strings.Join(c.States, ", ")+"]")
	}
	return words
}
