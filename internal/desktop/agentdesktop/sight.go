package agentdesktop

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"guard/action"
	"guard/confirm"
	"guard/risk"
	"guard/screenstate"
)

// unknownOrigin marks a web page, whose address the program does not give.
const unknownOrigin = "an unidentified site"

// sight is what one look found.
type sight struct {
	target action.Target
	// window has no ID when the step is aimed at none.
	window window
	// control identifies the target.
	control string
	// element is the target, and tree the window or surface around it; either may be nil.
	element, tree *node
}

// sightOf describes a node, given with its ancestors.
func sightOf(w window, path []*node) sight {
	s := sight{window: w, control: path[0].identity(), element: path[0], tree: path[len(path)-1]}
	t := action.Target{Control: path[0].control(w.App), App: w.App, Window: w.Title}
	if t.Role == "terminal" {
		t.Running = "unknown program"
	}
	for _, ancestor := range path[1:] {
		t.Ancestors = append(t.Ancestors, ancestor.control(w.App))
	}
	if i := slices.IndexFunc(path, (*node).isDialog); i >= 0 {
		t.InDialog, t.DialogText = true, path[i].prose()
	}
	if slices.ContainsFunc(path, func(n *node) bool { return n.Role == "webarea" }) {
		t.Origin = unknownOrigin
	}
	pane := slices.IndexFunc(path, func(n *node) bool { return n.hasRole("list", "listbox", "table", "outline", "grid", "browser") })
	if pane < 0 {
		pane = len(path) - 1
	}
	t.Selection = path[pane].selection()
	s.target = t
	return s
}

func blindSight(w window, tree *node, why string) sight {
	return sight{window: w, tree: tree, target: action.Target{App: w.App, Window: w.Title, Blind: why}}
}

// setting is what gives a control its meaning.
func (s sight) setting() string { return cmp.Or(s.target.DialogText, s.target.Window) }

// compare is the check that every step gets: same window, same control, same question.
func (s sight) compare(now sight) error {
	switch {
	case s.window.ID != now.window.ID || s.window.PID != now.window.PID || s.target.App != now.target.App:
		return &screenstate.Change{Reason: action.WindowChanged, What: "a different window would receive the input"}
	case s.control != now.control || s.target.Blind != now.target.Blind || s.opensOtherItems(now):
		return &screenstate.Change{Reason: action.TargetChanged, What: "a different control would receive the input"}
	case s.target.DialogText != now.target.DialogText:
		return &screenstate.Change{Reason: action.ScreenChanged, What: "the dialog's text changed"}
	}
	return nil
}

// opensOtherItems is true if the selection, by which a click that may open it was judged, has changed.
func (s sight) opensOtherItems(now sight) bool {
	return s.target.ClickMayOpen && risk.Selects(s.target) && !slices.Equal(s.target.Selection, now.target.Selection)
}

// refusePrompt keeps input from guard's prompt, also that of a guard with another home, which takes no turns with this one.
func refusePrompt(windows ...window) error {
	for _, w := range windows {
		if w.PID == os.Getpid() || strings.HasPrefix(w.Title, confirm.WindowClass) || w.App == confirm.WindowClass || w.App == "guard" {
			return action.Refuse(action.PolicyForbids, "this is aimed at guard's own prompt, which only a person may answer")
		}
	}
	return nil
}
