package provider

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"
	"sync"

	"guard/action"
	"guard/internal/jsonfield"
)

func foldName(name string) string { return jsonfield.Fold(name) }

var (
	operations = []action.Op{
		action.Click, action.DoubleClick, action.TripleClick, action.RightClick, action.MiddleClick, action.BackClick,
		action.ForwardClick, action.Move, action.Drag, action.Scroll, action.Key, action.Type, action.Launch,
	}
	oneWord = regexp.MustCompile(`^[\w-]+$`)
)

func parseOp(name string) (action.Op, error) {
	for _, op := range operations {
		if foldName(string(op)) == foldName(name) {
			return op, nil
		}
	}
	if !oneWord.MatchString(name) { // not quoted, as it may be "type hunter2"
		return "", errors.New("the operation must be one word, such as click or type, with its arguments apart")
	}
	return "", fmt.Errorf("unknown operation %.40q (use click, double-click, right-click, move, drag, scroll, key, type or launch; "+
		"see `guard act --help` for more)", name)
}

// parseModifiers reads keys to hold, such as "ctrl+shift". Its error does not
// quote them, since one endpoint gives them in the field for text to type.
func parseModifiers(spelling string) (action.Modifiers, error) {
	chord, err := action.ParseChord(spelling)
	if err != nil || chord.Key != "" {
		return 0, invalid("", errors.New("only ctrl, alt, shift, super and cmd can be held, as in ctrl+shift"))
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

// invalid wraps action.ErrInvalid once, whether or not cause already does.
func invalid(context string, cause error) error {
	return fmt.Errorf("%w: %s%s", action.ErrInvalid, context, strings.TrimPrefix(cause.Error(), action.ErrInvalid.Error()+": "))
}
