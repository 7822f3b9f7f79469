package atspi

import "guard/action"

// roleNames is indexed by AT-SPI's role number. Applications' own names for
// roles vary with their toolkit and version.
var roleNames = []action.Role{
	"invalid", "accelerator label", "alert", "animation", "arrow", "calendar", "canvas",
	"check box", "check menu item", "color chooser", "column header", "combo box", "date editor", "desktop icon",
	"desktop frame", "dial", "dialog", "directory pane", "drawing area", "file chooser", "filler",
	"focus traversable", "font chooser", "frame", "glass pane", "html container", "icon", "image",
	"internal frame", "label", "layered pane", "list", "list item", "menu", "menu bar",
	"menu item", "option pane", "page tab", "page tab list", "panel", "password text", "popup menu",
	"progress bar", "push button", "radio button", "radio menu item", "root pane", "row header", "scroll bar",
	"scroll pane", "separator", "slider", "spin button", "split pane", "status bar", "table",
	"table cell", "table column header", "table row header", "tearoff menu item", "terminal", "text", "toggle button",
	"tool bar", "tool tip", "tree", "tree table", "unknown", "viewport", "window",
	"extended", "header", "footer", "paragraph", "ruler", "application", "autocomplete",
	"editbar", "embedded", "entry", "chart", "caption", "document frame", "heading",
	"page", "section", "redundant object", "form", "link", "input method window", "table row",
	"tree item", "document spreadsheet", "document presentation", "document text", "document web", "document email", "comment",
	"list box", "grouping", "image map", "notification", "info bar", "level bar", "title bar",
	"block quote", "audio", "video", "definition", "article", "landmark", "log",
	"marquee", "math", "rating", "timer", "static", "math fraction", "math root",
	"subscript", "superscript", "description list", "description term", "description value", "footnote", "content deletion",
	"content insertion", "mark", "suggestion", "push button menu", "switch",
}

func (t toolkit) roleName(number uint32) action.Role {
	switch {
	case int(number) >= len(roleNames):
		return "unknown"
	case t == gtk4 && roleNames[number] == "list":
		return "list box" // as GTK 3 calls it: one click may activate a row
	case t == qt && roleNames[number] == "layered pane":
		return "panel" // a stack of pages, where GTK means a pane of icons
	default:
		return roleNames[number]
	}
}

// states is AT-SPI's set of state bits.
type states uint64

const (
	stateActive             states = 1 << 1
	stateChecked            states = 1 << 4
	stateEditable           states = 1 << 7
	stateExpandable         states = 1 << 9
	stateExpanded           states = 1 << 10
	stateFocusable          states = 1 << 11
	stateFocused            states = 1 << 12
	stateMultiline          states = 1 << 17
	statePressed            states = 1 << 20
	stateSelectable         states = 1 << 22
	stateSelected           states = 1 << 23
	stateSensitive          states = 1 << 24
	stateShowing            states = 1 << 25
	stateVisible            states = 1 << 30
	stateManagesDescendants states = 1 << 31
	stateIndeterminate      states = 1 << 32
	stateDefault            states = 1 << 39
	stateCheckable          states = 1 << 41
	stateHasPopup           states = 1 << 42
	stateReadOnly           states = 1 << 43
)
