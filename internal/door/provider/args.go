package provider

import (
	"errors"
	"fmt"
	"image"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"guard/action"
	"guard/internal/jsonfield"
)

// FromArgs reads an operation and its arguments, such as "scroll 10 20 0 -3",
// and returns a valid action.
func FromArgs(args []string) (action.Action, error) {
	a, err := actionFromArgs(args)
	if err != nil {
		return action.Action{}, invalid("", err)
	}
	return a, nil
}

// Holding adds modifiers such as "ctrl+shift" to an action, and to a key how long it stays down.
func Holding(a action.Action, modifiers string, hold time.Duration) (_ action.Action, err error) {
	var held action.Modifiers
	if modifiers != "" {
		if held, err = parseModifiers(modifiers); err != nil {
			return a, err
		}
	}
	switch {
	case a.Op == action.Key:
		a.Chord.Mods, a.Hold = a.Chord.Mods|held, hold
	case hold != 0:
		return a, action.Invalid("only a key can be held for a time, not %s", a.Op)
	case a.Op.Points():
		a.Held = held
	case held != 0:
		return a, action.Invalid("modifiers cannot be held during %s", a.Op)
	}
	return a, a.Validate()
}

func actionFromArgs(args []string) (a action.Action, err error) {
	if len(args) == 0 {
		return a, errors.New("an operation is needed, such as: click 10 20")
	}
	if a.Op, err = parseOp(args[0]); err != nil {
		return a, err
	}
	names, operands := operandNames(a.Op), args[1:]
	for a.Op == action.Drag && len(names) < len(operands) {
		names = append([]string{"X", "Y"}, names...)
	}
	if len(operands) != len(names) {
		return a, wrongCount(a.Op, len(operands))
	}
	switch a.Op {
	case action.Key:
		a.Chord, err = action.ParseChord(operands[0])
	case action.Type:
		a.Text = operands[0]
	case action.Launch:
		a.App = operands[0]
	default:
		err = setPoints(&a, names, operands)
	}
	if err != nil {
		return a, err
	}
	return a, a.Validate()
}

func operandNames(op action.Op) []string {
	switch op {
	case action.Drag:
		return []string{"X", "Y", "TO_X", "TO_Y"}
	case action.Scroll:
		return []string{"X", "Y", "DX", "DY"}
	case action.Key:
		return []string{"CHORD"}
	case action.Type:
		return []string{"TEXT"}
	case action.Launch:
		return []string{"APP"}
	default:
		return []string{"X", "Y"}
	}
}

func wrongCount(op action.Op, given int) error {
	names := operandNames(op)
	usage := fmt.Sprintf("%s takes %s", op, strings.Join(names, " "))
	switch {
	case given < len(names):
		return fmt.Errorf("%s, but %s is missing", usage, names[given])
	case op.Points():
		return fmt.Errorf("%s, but got %d arguments", usage, given)
	default:
		return fmt.Errorf("%s as one argument; put it in quotes", usage)
	}
}

func setPoints(a *action.Action, names, operands []string) (err error) {
	numbers := make([]int, len(operands))
	for i, operand := range operands {
		if numbers[i], err = parseWhole(strings.TrimSpace(operand)); err != nil {
			return fmt.Errorf("%s: %s %w", a.Op, names[i], err)
		}
	}
	var points []image.Point
	for xy := range slices.Chunk(numbers, 2) {
		points = append(points, image.Pt(xy[0], xy[1]))
	}
	a.At = points[0]
	switch a.Op {
	case action.Drag:
		*a = dragging(points)
	case action.Scroll:
		a.Notches = points[1]
	}
	return nil
}

var (
	operations = []action.Op{
		action.Click, action.DoubleClick, action.TripleClick, action.RightClick, action.MiddleClick, action.BackClick,
		action.ForwardClick, action.Move, action.Drag, action.Scroll, action.Key, action.Type, action.Launch,
	}
	oneWord = regexp.MustCompile(`^[\w-]+$`)
)

func parseOp(name string) (action.Op, error) {
	for _, op := range operations {
		if jsonfield.Fold(string(op)) == jsonfield.Fold(name) {
			return op, nil
		}
	}
	if !oneWord.MatchString(name) { // not quoted, as it may be "type hunter2"
		return "", errors.New("the operation must be one word, such as click or type, with its arguments apart")
	}
	return "", fmt.Errorf("unknown operation %.40q (use click, double-click, right-click, move, drag, scroll, key, "+
		"type or launch; see `guard act --help` for more)", name)
}

// parseModifiers reads keys to hold, such as "ctrl+shift". Its error does not
// quote them, since one endpoint gives them in the field for text to type.
func parseModifiers(spelling string) (action.Modifiers, error) {
	chord, err := action.ParseChord(spelling)
	if err != nil || chord.Key != "" {
		return 0, action.Invalid("only ctrl, alt, shift, super and cmd can be held, as in ctrl+shift")
	}
	return chord.Mods, nil
}

// decimal bounds the digits and the exponent, which keeps big.Rat quick.
var decimal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+-]?\d{1,40}(\.\d{1,40})?([eE][+-]?\d{1,3})?$`)
})

// parseWhole reads 10, 10.0 and 1e1, and never rounds. Its error continues a
// sentence that starts with the number's name.
func parseWhole(text string) (int, error) {
	if !decimal().MatchString(text) {
		return 0, errors.New("must be a whole number")
	}
	n, ok := new(big.Rat).SetString(text)
	switch {
	case !ok || !n.IsInt():
		return 0, fmt.Errorf("must be a whole number, not %s", text)
	case n.Num().CmpAbs(big.NewInt(math.MaxInt32)) > 0:
		return 0, fmt.Errorf("is out of range: %s", text)
	}
	return int(n.Num().Int64()), nil
}
