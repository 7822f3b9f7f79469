// Package provider translates proposals, as JSON or as command-line words,
// into actions. Its errors wrap action.ErrInvalid and never quote the text to type.
package provider

import (
	"errors"
	"fmt"
	"image"
	"io"
	"iter"
	"strings"

	"guard/action"
)

const batchKey = "actions"

var (
	opKeys    = []string{"op", "operation", "action"}
	chordKeys = []string{"key", "keys", "chord"}
	guardKeys = strings.Fields(`actions op operation action x y to_x to_y dx dy key keys chord text app
		confidence harmless destructive label warning`)
)

// ReadGuard reads guard's own format. It yields the actions of each top-level
// JSON value as soon as that value is complete and all of them are valid, and
// stops after the first error. Input with no value is an error.
func ReadGuard(r io.Reader) iter.Seq2[[]action.Action, error] {
	return func(yield func([]action.Action, error) bool) {
		reader := newJSONReader(r)
		for first := true; ; first = false {
			batch, err := readBatch(reader)
			switch placed, failed := errors.AsType[placedError](err); {
			case failed:
				yield(nil, invalid(fmt.Sprintf("line %d: ", reader.input.line(placed.offset)), placed))
				return
			case err != nil && first:
				yield(nil, invalid("line 1: ", errors.New(`the input is empty; expected an action such as {"op":"click","x":10,"y":20}`)))
				return
			case err != nil || !yield(batch, nil):
				return
			}
		}
	}
}

// readBatch fails with a placedError, or io.EOF at the end.
func readBatch(reader *jsonReader) ([]action.Action, error) {
	v, err := reader.next()
	if err != nil {
		return nil, err
	}
	if v.isArray() {
		return batchOf(v, action.Claim{})
	}
	f := fieldsOf(v)
	list, isBatch := f.optional(batchKey)
	if !isBatch {
		a, err := actionOf(v, action.Claim{})
		return []action.Action{a}, err
	}
	if op, ok := f.optional(opKeys...); ok {
		f.fail(op, "%s and %q conflict; give one action or a batch", describeKey(op.key), batchKey)
	}
	if !list.isArray() {
		f.fail(list, "%q must be an array", batchKey)
	}
	claim := claimOf(f, action.Claim{})
	if f.err != nil {
		return nil, f.err
	}
	return batchOf(list, claim)
}

func batchOf(list value, claim action.Claim) ([]action.Action, error) {
	if len(list.children) == 0 {
		return nil, list.errorf("the batch is empty")
	}
	var batch []action.Action
	for i, element := range list.children {
		a, err := actionOf(element, claim)
		if placed, ok := errors.AsType[placedError](err); ok {
			return nil, placedError{placed.offset, invalid(fmt.Sprintf("action %d: ", i+1), placed)}
		}
		batch = append(batch, a)
	}
	return batch, nil
}

func actionOf(object value, inherited action.Claim) (action.Action, error) {
	if !object.isObject() {
		return action.Action{}, object.errorf(`an action must be an object, such as {"op":"click","x":10,"y":20}`)
	}
	f := fieldsOf(object)
	if list, ok := f.optional(batchKey); ok {
		f.fail(list, "a batch cannot hold another batch")
	}
	a := action.Action{Op: opOf(f), Claim: claimOf(f, inherited)}
	if a.Op.Points() {
		a.At = f.point("x", "y")
		refuseOtherGestures(f, a.Op)
	}
	switch a.Op {
	case action.Drag:
		a.To = f.point("to_x", "to_y")
	case action.Scroll:
		a.Notches = image.Pt(f.wholeOrZero("dx"), f.wholeOrZero("dy"))
	case action.Key:
		a.Chord = chordOf(f)
	case action.Type:
		a.Text = f.exactText("text")
	case action.Launch:
		a.App = f.exactText("app")
	}
	if err := a.Validate(); err != nil {
		f.fail(object, "%v", err)
	}
	return a, f.err
}

// refuseOtherGestures keeps the fields of other tools' formats from being
// ignored, which would send a plain click in place of what was meant.
func refuseOtherGestures(f *fields, op action.Op) {
	button := "left"
	if op == action.RightClick {
		button = "right"
	}
	if v, ok := f.optional("button"); ok && !strings.EqualFold(f.text("button", v), button) {
		f.fail(v, `"button" does not match the operation; use click or right-click`)
	}
	if v, ok := f.optional("modifiers", "keys"); ok && (!v.isArray() || len(v.children) > 0) {
		f.fail(v, "keys cannot be held during a pointer operation")
	}
}

func opOf(f *fields) action.Op {
	v := f.required(opKeys...)
	op, err := parseOp(f.text("op", v))
	if err != nil {
		f.fail(v, "%v", err)
	}
	return op
}

func chordOf(f *fields) action.Chord {
	v := f.required(chordKeys...)
	parts := []value{v}
	if v.isArray() {
		parts = v.children
	}
	var names []string
	for _, part := range parts {
		name, _ := part.token.(string)
		if name == "" {
			f.fail(part, `"key" must name keys, as in "ctrl+s" or ["ctrl","s"]`)
		}
		names = append(names, name)
	}
	chord, err := action.ParseChord(strings.Join(names, "+"))
	if err != nil {
		f.fail(v, "%v", err)
	}
	return chord
}
