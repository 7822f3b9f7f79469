package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/jsonfield"
	"guard/internal/safetext"
)

// This file reads the input of guard classify: JSON objects that each
// describe a control to click, a chord to press on a focused control, or any step with its whole target.

const maxRowSize = 1 << 20 // bytes

// A click's row has a role and a name; a chord's has keys, and the focus's role and name.
var rowFields = []string{"app", "window", "dialog_text", "role", "name", "keys", "focus_role", "focus_name"}

// otherRowFields are what the fields are called elsewhere.
var otherRowFields = map[string]string{
	"application": "app", "title": "window", "windowtitle": "window", "dialog": "dialog_text",
	"key": "keys", "chord": "keys", "focus": "focus_role",
}

// row holds the fields that were given, by their names in rowFields.
type row map[string]string

// readRows calls each for every row, in order, and stops at the first error. Rows
// are JSON objects of at most 1 MiB, with any white space between them; fields
// that only describe are ignored. An error in a row wraps
// action.ErrInvalid and gives the row's number. An error from each is returned as it is.
func readRows(r io.Reader, each func(a action.Action, t action.Target) error) error {
	input := &boundedReader{source: safetext.NewReader(r)}
	decoder := json.NewDecoder(input)
	for number := 1; ; number++ {
		input.limit = decoder.InputOffset() + maxRowSize
		a, t, err := readRow(decoder)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", number, err)
		}
		if err := each(a, t); err != nil {
			return err
		}
	}
}

func readRow(decoder *json.Decoder) (a action.Action, t action.Target, _ error) {
	var data json.RawMessage
	if err := decoder.Decode(&data); err != nil {
		return a, t, explainRow(err)
	}
	var probe struct{ Target json.RawMessage }
	if json.Unmarshal(data, &probe) == nil && bytes.HasPrefix(probe.Target, []byte("{")) {
		return wholeRow(data)
	}
	r, err := rowOf(data)
	if err != nil {
		return a, t, err
	}
	return r.translate()
}

// wholeRow reads a row that has all the evidence, as an action.Target. Since any field may change the verdict, none is ignored.
func wholeRow(data json.RawMessage) (a action.Action, _ action.Target, err error) {
	var r struct {
		Op         action.Op
		Keys, Text string
		Target     action.Target
		// Class and Note are for whoever labels rows.
		Class, Note string
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return a, r.Target, action.Invalid("%s", safetext.Line(strings.TrimPrefix(err.Error(), "json: "), 200))
	}
	if name, twice := jsonfield.Repeated(data); twice {
		return a, r.Target, action.Invalid("%.40q is given twice", name)
	}
	uses := []action.Use{action.Shown, action.Browsed, action.Opened, action.Saved, action.Placed, action.Taken}
	for _, file := range r.Target.Files {
		if !slices.Contains(uses, file.Use) {
			return a, r.Target, action.Invalid("a file's use is %.40q, and must be one of %v", file.Use, uses)
		}
	}
	middle := r.Target.Bounds.Min.Add(r.Target.Bounds.Max).Div(2)
	a = action.Action{Op: r.Op, Text: r.Text, Notches: image.Pt(0, 1), App: r.Target.App, At: middle}
	switch {
	case r.Keys != "" && r.Text == "" && cmp.Or(r.Op, action.Key) == action.Key:
		a.Op = action.Key
		a.Chord, err = action.ParseChord(r.Keys)
	case r.Text != "" && r.Keys == "" && !r.Op.Points():
		a.Op = cmp.Or(r.Op, action.Type)
	case r.Keys != "" || r.Text != "":
		err = action.Invalid(`"keys" is only for a key, and "text" only for typing, a value or a command`)
	default:
		a.Op = cmp.Or(r.Op, action.Click)
	}
	return a, r.Target, cmp.Or(err, a.Validate())
}

// explainRow tells a fault of the row from a failure to read it.
func explainRow(err error) error {
	_, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, errPastLimit):
		return fmt.Errorf("%w: it is past the limit of %d bytes", action.ErrInvalid, maxRowSize)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: the input ends in the middle of it", action.ErrInvalid)
	case isSyntax:
		return fmt.Errorf("%w: it is not JSON: %w", action.ErrInvalid, err)
	default:
		return fmt.Errorf("cannot read it: %w", err)
	}
}

func rowOf(data json.RawMessage) (row, error) {
	var given map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if decoder.Decode(&given) != nil {
		return nil, action.Invalid("it must be a JSON object")
	}
	if name, twice := jsonfield.Repeated(data); twice && knownName(name) != "" {
		return nil, action.Invalid("%q is given twice", name)
	}
	r := row{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch text, isText := given[name].(string); {
		case given[name] == nil:
		case knownName(name) == "":
			if fault := faultOfExtra(name, given[name]); fault != "" {
				return nil, action.Invalid("%s", fault)
			}
		case !isText:
			return nil, action.Invalid("%q must be a string", name)
		default:
			r[knownName(name)] = text
		}
	}
	return r, nil
}

func knownName(name string) string {
	for _, known := range rowFields {
		if jsonfield.Fold(known) == jsonfield.Fold(name) && !strings.HasPrefix(name, "_") {
			return known
		}
	}
	return ""
}

// faultOfExtra is not empty for a field without which another step would be judged than was meant.
func faultOfExtra(name string, value any) string {
	folded := jsonfield.Fold(name)
	word, _ := value.(string)
	word = jsonfield.Fold(word)
	switch {
	case value == "":
		return ""
	case otherRowFields[folded] != "":
		return fmt.Sprintf("unknown field %q; the nearest is %q", name, otherRowFields[folded])
	case slices.Contains([]string{"op", "operation", "action"}, folded) && word != "click" && word != "key":
		return fmt.Sprintf("%q cannot be honoured: a row is a plain click, or a chord", name)
	case slices.Contains([]string{"button", "modifiers", "count", "clicks"}, folded):
		return jsonfield.Shapes(name, value)
	}
	return jsonfield.Misspells(name, rowFields)
}

func (r row) translate() (action.Action, action.Target, error) {
	t := action.Target{App: r["app"], Window: r["window"], DialogText: r["dialog_text"], InDialog: r["dialog_text"] != ""}
	_, hasRole := r["role"]
	_, hasName := r["name"]
	switch keys, hasKeys := r["keys"]; {
	case hasKeys && r["role"]+r["name"] != "", !hasKeys && r["focus_role"]+r["focus_name"] != "" && (hasRole || hasName):
		return action.Action{}, t, action.Invalid(
			`a click takes "role" and "name", and a chord "keys", "focus_role" and "focus_name"; this mixes them`)
	case hasKeys:
		chord, err := action.ParseChord(keys)
		t.Control = describedControl(r["focus_role"], r["focus_name"])
		return action.Action{Op: action.Key, Chord: chord}, t, err
	case hasRole || hasName:
		t.Control = describedControl(r["role"], r["name"])
		return action.Action{Op: action.Click}, t, nil
	default:
		return action.Action{}, t, action.Invalid(`it needs "role" and "name" for a click, or "keys" for a chord`)
	}
}

func describedControl(role, name string) action.Control {
	role = strings.ToLower(strings.TrimSpace(role))
	multiline := role == "text" || role == "document text"
	return action.Control{
		Role:      action.Role(role),
		Name:      name,
		Editable:  multiline || action.Role(role).In(action.Fields),
		Multiline: multiline,
	}
}

var errPastLimit = errors.New("past the limit")

// boundedReader stops at an offset that the caller moves on for each row.
type boundedReader struct {
	source        io.Reader
	offset, limit int64
}

func (b *boundedReader) Read(p []byte) (int, error) {
	if b.offset >= b.limit {
		return 0, errPastLimit
	}
	n, err := b.source.Read(p[:min(int64(len(p)), b.limit-b.offset)])
	b.offset += int64(n)
	return n, err
}
