package skill

import (
	"cmp"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"guard/action"
	"guard/internal/desktop/agentdesktop"
)

// refOps gives the operation that each command on a ref is judged as.
var refOps = map[string]action.Op{
	"click": action.Click, "toggle": action.Click, "check": action.Click, "uncheck": action.Click,
	"expand": action.Click, "collapse": action.Click, "select": action.Click,
	"double-click": action.DoubleClick, "right-click": action.RightClick, "triple-click": action.Command,
	"focus": action.Focus, "scroll-to": action.Focus, "scroll": action.Scroll, "hover": action.Move,
	"type": action.Type, "set-value": action.SetValue, "clear": action.SetValue,
}

// translate gives the actions of a command that does more than observe.
func translate(c agentdesktop.Command) ([]action.Action, error) {
	order := agentdesktop.Order{Command: c, Snapshot: c.Flags["snapshot"]}
	var a action.Action
	var err error
	switch op, onRef := refOps[c.Name]; {
	case c.Has("xy") && len(c.Args) > 0:
		return nil, action.Invalid("%s takes a ref or --xy, not both", c.Name)
	case onRef && !c.Has("xy"):
		return translateOnRef(op, order)
	case c.Name == "drag":
		order.Ref = c.Flags["from"]
		a, err = dragOf(c)
	case c.Name == "hover" || strings.HasPrefix(c.Name, "mouse-"):
		a, err = pointerOf(c)
	case c.Name == "press":
		a, err = keyOf(c)
		order.Command.Args = nil
	case c.Name == "launch":
		a = action.Action{Op: action.Launch, App: launchLine(c)}
	case c.Name == "clipboard-set" && (c.Has("image") || c.Has("file-url")):
		a = action.Action{Op: action.Command, Verb: "clipboard-set-file"}
	case c.Name == "clipboard-set":
		a = action.Action{Op: action.Command, Verb: c.Name, Text: c.Arg(0)}
		order.Command.Args = nil
	default:
		a = action.Action{Op: action.Command, Verb: verbOf(c)}
	}
	a.Element = order.Element()
	return []action.Action{a}, err
}

func translateOnRef(op action.Op, order agentdesktop.Order) ([]action.Action, error) {
	c := order.Command
	if order.Ref = c.Arg(0); order.Ref == "" {
		return nil, action.Invalid("%s needs a ref", c.Name)
	}
	order.Command.Args = []string{order.Ref}
	a := action.Action{Op: op, Text: c.Arg(1)}
	if c.Name != string(op) {
		a.Verb = c.Name
	}
	if op == action.Scroll {
		a.Notches.Y = 1 // the order holds the real direction and amount, which do not change the risk
	}
	// A control character is a key, and a key goes wherever the focus is.
	order.NeedsFocus = op == action.Type && strings.ContainsFunc(a.Text, unicode.IsControl)
	a.Element = order.Element()
	switch {
	case !order.NeedsFocus:
		return []action.Action{a}, nil
	case c.Has("wait-for") || c.Has("wait-for-gone"):
		return nil, action.Invalid("text with control characters is sent in several steps, so it takes no --wait flag")
	default:
		return []action.Action{{Op: action.Focus, Element: a.Element}, a}, nil
	}
}

// verbOf tells apart the forms of a command that differ in risk.
func verbOf(c agentdesktop.Command) string {
	switch c.Name {
	case "session", "trace":
		return c.Name + "-" + c.Arg(0)
	case "permissions":
		return "request-permissions"
	case "list-notifications", "wait":
		return "open-notification-center"
	case "close-app":
		if c.Has("force") {
			return "force-quit"
		}
	}
	return c.Name
}

// fileWrites gives a step for each file that a command writes. Unless further steps follow, the last runs the command.
func fileWrites(c agentdesktop.Command, stepsFollow bool) (steps []action.Action) {
	paths := agentdesktop.FilesWritten(c)
	for i, path := range paths {
		absolute, _ := filepath.Abs(path) // with no working directory, the path is shown as given
		order := agentdesktop.Order{Command: c, File: cmp.Or(absolute, path, "."), OnlyAsks: stepsFollow || i < len(paths)-1}
		steps = append(steps, action.Action{Op: action.Command, Verb: "write-file", Element: order.Element()})
	}
	return steps
}

// keyOf reads a chord as macOS means it: "meta" is Command, and "delete" erases backwards.
func keyOf(c agentdesktop.Command) (action.Action, error) {
	spelling := strings.ToLower(c.Arg(0))
	chord, err := action.ParseChord(spelling)
	if err != nil {
		return action.Action{}, action.Invalid("press needs a key chord such as cmd+s")
	}
	if chord.Mods&action.Super != 0 {
		chord.Mods = chord.Mods&^action.Super | action.Cmd
	}
	if chord.Key == "Delete" && !strings.Contains(spelling, "forward") {
		chord.Key = "BackSpace"
	}
	if chord.Key == "v" && chord.Mods&action.Cmd != 0 {
		return action.Action{Op: action.Command, Verb: "paste", Chord: chord}, nil
	}
	return action.Action{Op: action.Key, Chord: chord}, nil
}

func launchLine(c agentdesktop.Command) string {
	words := slices.Concat(c.Args, c.Repeated["arg"])
	for _, setting := range c.Repeated["env"] {
		words = append(words, "--env", setting)
	}
	for _, flag := range []string{"cwd", "cdp"} {
		if c.Has(flag) {
			words = append(words, "--"+flag, c.Flags[flag])
		}
	}
	return strings.Join(words, " ")
}

func dragOf(c agentdesktop.Command) (a action.Action, err error) {
	a.Op = action.Drag
	if c.Has("from") == c.Has("from-xy") || c.Has("to") == c.Has("to-xy") {
		return a, action.Invalid("drag needs one of --from and --from-xy, and one of --to and --to-xy")
	}
	if c.Flags["from"] == "" {
		a.At, err = pointOf(c.Flags["from-xy"])
	}
	if c.Flags["to"] == "" && err == nil {
		a.To, err = pointOf(c.Flags["to-xy"])
	}
	return a, err
}

func pointerOf(c agentdesktop.Command) (a action.Action, err error) {
	at := c.Flags["xy"]
	if c.Name == "mouse-wheel" {
		at = c.Flags["x"] + "," + c.Flags["y"]
	}
	if a.At, err = pointOf(at); err != nil {
		return a, err
	}
	modifiers := c.Repeated["modifiers"]
	button := cmp.Or(c.Flags["button"], "left")
	count, err := strconv.ParseUint(cmp.Or(c.Flags["count"], "1"), 10, 8)
	unknownModifier := func(name string) bool {
		return !slices.Contains(strings.Fields("cmd command meta ctrl control alt option shift"), name)
	}
	if err != nil || !slices.Contains([]string{"left", "right", "middle"}, button) || slices.ContainsFunc(modifiers, unknownModifier) {
		return a, action.Invalid("%s has a --button, --count or --modifiers that guard does not know", c.Name)
	}
	a.Op, a.Verb = action.Click, strings.Join(append(slices.Clone(modifiers), c.Name), "+")
	switch {
	case c.Name == "hover" || c.Name == "mouse-move":
		a.Op = action.Move
	case c.Name == "mouse-wheel":
		a.Op = action.Command // over a control that cannot be read, the wheel may turn a setting
	case button != "left" || count != 1:
		a.Verb += fmt.Sprintf(" (%s button, %d times)", button, count)
	}
	return a, nil
}

func pointOf(spelling string) (image.Point, error) {
	const limit = 1 << 20
	var coordinates []int
	for part := range strings.SplitSeq(spelling, ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if inRange := number > -limit && number < limit; err != nil || !inRange {
			coordinates = nil
			break
		}
		coordinates = append(coordinates, int(number))
	}
	if len(coordinates) != 2 {
		return image.Point{}, action.Invalid("a point is two numbers, such as 500,300")
	}
	return image.Pt(coordinates[0], coordinates[1]), nil
}
