package provider

import (
	"cmp"
	"encoding/json"
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"guard/action"
	"guard/internal/jsonfield"
)

// bundles are where an agent puts further settings.
var bundles = []string{"options", "opts", "params", "parameters", "flags", "settings", "config"}

// callHolders are where an endpoint's whole message has its calls, which are checked as they are read, and
// those of other tools.
var callHolders = strings.Fields("content output outputs steps parts candidates input action actions function_call args arguments")

// definitions describe the fields that a call may have. An endpoint's response repeats them.
var definitions = []string{"tools", "schema"}

// targetNames describe where a point is. Keys go to the focus, which may be elsewhere.
var targetNames = strings.Fields("target element selector ref field url app application window windowid " +
	"appname windowname windowtitle targetapp targetwindow")

// operationNames are where an agent may name the operation a second time.
var operationNames = regexp.MustCompile(
	`^((action|op|operation|event|input|mouse|click|gesture)(type|kind|name)|type|kind|gesture|event|method|command)$`)

func (v value) isNamed(name string) bool { return jsonfield.Fold(name) == v.key }

// content is the value's token, or nil for an empty list or object.
func (v value) content() any {
	if (v.isArray() || v.isObject()) && len(v.children) == 0 {
		return nil
	}
	return v.token
}

// eachUnread looks at the fields that a format's reader left unread, since some cannot be dropped.
func (f *fields) eachUnread(faultOf func(value) string) {
	var check func(v value, faultOf func(value) string)
	check = func(v value, faultOf func(value) string) {
		if !v.isObject() || !slices.Contains(bundles, v.key) {
			if fault := faultOf(v); fault != "" && v.content() != nil {
				f.fail(v, "%s", fault)
			}
			// What is in any other object describes something, unless it says not to act.
			faultOf = func(inner value) string { return jsonfield.Withholds(inner.name, inner.content()) }
		}
		if !slices.Contains(definitions, v.key) {
			for _, inner := range v.children {
				check(inner, faultOf)
			}
		}
	}
	for _, v := range f.object.children {
		if !slices.ContainsFunc(f.read, v.isNamed) {
			check(v, faultOf)
		}
	}
}

// finishEnvelope is for an object that holds actions, once it has been read.
func (f *fields) finishEnvelope(safetyFields ...string) {
	f.eachUnread(func(v value) string {
		if slices.ContainsFunc(safetyFields, v.isNamed) {
			return strconv.Quote(v.name) + " is out of its place, where it would be ignored"
		}
		return cmp.Or(jsonfield.Misspells(v.name, safetyFields), jsonfield.Withholds(v.name, v.content()))
	})
}

// finishAction is for an action, once it has been read as op.
func (f *fields) finishAction(op action.Op) {
	if op.Clicks() {
		f.expectButton(op)
	}
	presses := map[action.Op]int{action.DoubleClick: 2, action.TripleClick: 3}[op]
	f.eachUnread(func(v value) string {
		word, _ := v.token.(string)
		isCount := slices.Contains([]string{"count", "clicks", "clickcount"}, v.key)
		switch {
		case presses > 0 && isCount && v.token == json.Number(strconv.Itoa(presses)):
			return ""
		case !op.Points() && op != "" && slices.Contains(targetNames, v.key) && v.token != "":
			return strconv.Quote(v.name) + " cannot be honoured, since this operation takes no target; click there first"
		case v.token == false && slices.Contains(f.read, "clear_before_typing") && strings.HasPrefix(v.key, "clear"):
			// It is on by default.
			return strconv.Quote(v.name) + ` is unknown; the nearest is "clear_before_typing"`
		case operationNames.MatchString(v.key) && op != "" && namesAnother(word, op),
			v.key == "clicktype" && !slices.Contains([]string{"", "single", "left"}, word) && namedOp(word) != op:
			return strconv.Quote(v.name) + " names another operation"
		}
		return cmp.Or(jsonfield.Misspells(v.name, f.read), jsonfield.Shapes(v.name, v.content()))
	})
}

// namedOp takes "double" for a double click, and gives nothing for a word that is no operation.
func namedOp(word string) action.Op {
	named, err := parseOp(strings.Replace(jsonfield.Fold(word), "dbl", "double", 1))
	if err != nil && word != "" {
		named, _ = parseOp(word + "click")
	}
	return named
}

func namesAnother(word string, op action.Op) bool { return namedOp(word) != "" && namedOp(word) != op }

// finishStep is finishAction for an endpoint's action. One that sends nothing has nothing to lose.
func (f *fields) finishStep(s step) {
	switch {
	case len(s.inputs) == 0:
	case s.distance != (image.Point{}):
		f.finishAction(action.Scroll)
	default:
		f.finishAction(s.inputs[0].Op)
	}
}
