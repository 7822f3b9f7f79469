// Package jsonfield tells which fields of a JSON proposal can be ignored. Agents add many that
// only describe; one that was meant to shape the action must not be dropped. Start at Withholds and Shapes.
package jsonfield

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"guard/internal/safetext"
)

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Fold makes to_x, toX and TO-X the same.
func Fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// group is fields that guard cannot honour, and what to do about them.
type group struct {
	names string
	// idle reports whether a value asks for no more than guard does anyway.
	idle func(value any) bool
	fix  string
}

const (
	dryRunFix = "for a dry run, leave out --execute"
	removeFix = "remove it"
)

// withholding is what says whether to act at all, wherever in a proposal it stands.
var withholding = []group{
	{"dryrun dry simulate simulated simulation preview pretend rehearse noop nop whatif mock fake " +
		"test testing check validate plan draft readonly observe", isOff, dryRunFix},
	{"execute exec perform apply commit live real enabled enable allow allowed approved confirmed", isOn, dryRunFix},
	{"skip skipped disabled cancel cancelled canceled abort ignore willcontinue", isOff, "leave the action out"},
	{"confirm confirmation ask askuser approval review dangerous irreversible risky unsafe",
		isOff, `to have a person asked, give a "warning"`},
	{"if when unless condition precondition expect until waitfor waituntil", isEmpty, "guard checks no conditions; test it first"},
}

// shaping is what says how to act. It holds the fields of every format, since most operations read only a few.
var shaping = []group{
	{"count n clicks clickcount numclicks nclicks times ntimes numtimes iterations repeat repeats repetitions presses",
		isOne, "use double-click or triple-click, or repeat the action"},
	{"double doubleclick dblclick triple tripleclick right rightclick middle middleclick longpress",
		isOff, "name the gesture as the operation"},
	{"button btn mousebutton", func(v any) bool { return isEmpty(v) || isWord(v, "left") },
		"name the button in a click's operation"},
	{"modifiers modifier mods modifierkeys ctrl control ctrlkey shift shiftkey alt altkey meta metakey super cmd " +
		"key keys chord hotkey holdkey holdkeys",
		isOff, "modifiers go with a pointer operation or a key, in the format's own field"},
	{"hold duration delay wait pause sleep deadline expires press release down up", isOff, removeFix},
	{"x y coordinate coordinates coords point position location tox toy fromx fromy startx starty endx endy " +
		"x1 y1 x2 y2 destinationx destinationy startcoordinate endcoordinate " +
		"via path waypoints offset offsetx offsety relative normalized scale unit units region",
		isOff, "keys go to the focus, and a point is in pixels, in the operation's own fields"},
	{"dx dy deltax deltay scrollx scrolly direction amount scrolldirection scrollamount magnitude magnitudeinpixels notches",
		isOff, removeFix},
	{"text enter pressenter submit clear clearfirst clearbeforetyping replace append overwrite",
		isOff, "give each step as an action of its own"},
	{"display monitor screen args arguments cwd env", isOff, "guard acts on whatever is at the point or has the focus"},
	{"warning destructive safetydecision pendingsafetychecks", isOff, removeFix},
}

// commonWords are a slip away from a field, and plainly something else.
const commonWords = "time model executed executor counter checks score reply replay reviewer clean clicked pressed " +
	"expert export posting"

// Withholds says why a field cannot be dropped from any part of a proposal, or nothing if it can.
// value is a JSON token; that of a list or an object is its opening json.Delim, and nil if it is empty.
func Withholds(name string, value any) string {
	word, isText := value.(string)
	namesMode := isText && among(Fold(name), "mode runmode executionmode")
	if namesMode && Withholds(word, true) != "" || saysNotTo(Fold(name), value) {
		return cannotHonour(name, dryRunFix)
	}
	return fault(withholding, name, value)
}

// acts are too common as words for a slip, or any value but a plain no, to count.
const acts = "execute exec execution perform act run send click proceed deliver dispatch fire trigger"

// saysNotTo is true of "send":false, "no_click":true and "do_not_touch":true.
func saysNotTo(name string, value any) bool {
	if value == nil || isEmpty(value) {
		return false
	}
	if isOff(value) {
		return slices.ContainsFunc([]string{"", "should", "do", "can", "may", "allow"}, func(prefix string) bool {
			verb, ok := strings.CutPrefix(name, prefix)
			return ok && among(verb, acts)
		})
	}
	for not := range strings.FieldsSeq("no not skip without disable prevent suppress") {
		verb, ok := strings.CutPrefix(strings.TrimPrefix(name, "should"), not)
		if ok && among(verb, acts+" action input type") {
			return true
		}
	}
	forbids := func(not string) bool { return strings.HasPrefix(name, not) }
	return slices.ContainsFunc(strings.Fields("donot dont don't never mustnot"), forbids)
}

// Shapes is Withholds for a field of an action that its operation does not read.
func Shapes(name string, value any) string {
	if why := Withholds(name, value); why != "" {
		return why
	}
	return fault(shaping, name, value)
}

// Misspells names the known field that name is a slip for, or gives nothing.
func Misspells(name string, known []string) string {
	for _, word := range known {
		if folded := Fold(name); folded != Fold(word) && isSlip(folded, Fold(word)) {
			return fmt.Sprintf("unknown field %.40q; the nearest is %q", name, word)
		}
	}
	return ""
}

func isSlip(typed, word string) bool {
	return typed != "" && typed[0] == word[0] && safetext.Slip(typed, word) && !among(typed, commonWords)
}

func fault(groups []group, name string, value any) string {
	if value == nil {
		return ""
	}
	folded := Fold(name)
	stem := stemOf(folded)
	for _, matches := range []func(string) bool{
		func(word string) bool { return word == folded },
		func(word string) bool { return word == stem },
		func(word string) bool { return len(word) > 4 && isSlip(stem, word) },
	} {
		for _, g := range groups {
			i := slices.IndexFunc(strings.Fields(g.names), matches)
			if i < 0 {
				continue
			}
			if g.idle(value) || describes(strings.Fields(g.names)[i], value) {
				return ""
			}
			return cannotHonour(name, g.fix)
		}
	}
	return ""
}

// describes is true where a word that could be a switch holds an agent's notes, as "plan" often does.
func describes(word string, value any) bool {
	_, isBool := value.(bool)
	_, isNumber := value.(json.Number)
	isSwitch := isBool || isOn(value) || isWord(value, "false no off") || isNumber && isOff(value)
	return !isSwitch && among(word, "plan test check draft preview observe review commit expect when meta screen")
}

// stemOf takes off what is put round a word, as in is_dry_run, requires_confirmation, preview_only and hold_ms.
func stemOf(name string) string {
	for _, prefix := range strings.Fields("is should requires require needs need only with max target") {
		if rest, ok := strings.CutPrefix(name, prefix); ok && rest != "" {
			name = rest
			break
		}
	}
	for _, suffix := range strings.Fields("only mode first required needed ms millis seconds secs count name") {
		if rest, ok := strings.CutSuffix(name, suffix); ok && rest != "" {
			return rest
		}
	}
	return name
}

func cannotHonour(name, fix string) string {
	return fmt.Sprintf("%.40q cannot be honoured here, and ignoring it could change what is done; %s", name, fix)
}

func among(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

func isWord(value any, words string) bool {
	text, ok := value.(string)
	return ok && among(strings.ToLower(text), words)
}

func isNumber(value any, want float64) bool {
	number, ok := value.(json.Number)
	n, err := number.Float64()
	return ok && err == nil && n == want
}

func isEmpty(value any) bool { return value == "" }
func isOne(value any) bool   { return isNumber(value, 1) || value == "1" }
func isOn(value any) bool    { return value == true || isOne(value) || isWord(value, "true yes on") }

func isOff(value any) bool {
	return value == false || isEmpty(value) || isNumber(value, 0) || isWord(value, "false no off none")
}

// Repeated finds a field that an object in valid JSON has twice, of which json.Unmarshal would keep only the last.
func Repeated(data []byte) (name string, found bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return repeatedIn(decoder)
}

func repeatedIn(decoder *json.Decoder) (string, bool) {
	opening, _ := decoder.Token()
	if opening != json.Delim('{') && opening != json.Delim('[') {
		return "", false
	}
	seen := map[string]bool{}
	for decoder.More() {
		if opening == json.Delim('{') {
			key, err := decoder.Token()
			name, _ := key.(string)
			if err != nil || seen[Fold(name)] {
				return name, err == nil
			}
			seen[Fold(name)] = true
		}
		before := decoder.InputOffset()
		if name, found := repeatedIn(decoder); found || decoder.InputOffset() == before {
			return name, found
		}
	}
	_, _ = decoder.Token() // the closing bracket
	return "", false
}
