package provider

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"iter"
	"strings"

	"guard/action"
)

const (
	batchKey   = "actions"
	actionSize = 256 // bytes
)

var (
	opKeys    = []string{"op", "operation", "action"}
	chordKeys = []string{"key", "keys", "chord"}
)

// ReadGuard reads guard's own format. It yields the actions of each top-level
// JSON value as soon as that value is complete and all of them are valid, and
// stops after the first error. Input with no value is an error.
func ReadGuard(r io.Reader) iter.Seq2[[]action.Action, error] {
	reader := newJSONReader(r)
	reader.limitsBatches = true
	return readValues(reader, `an action such as {"op":"click","x":10,"y":20}`, readBatch)
}

// SizeOf is roughly the bytes that actions hold on to.
func SizeOf(actions []action.Action) (size int) {
	const pointSize = 16
	for _, a := range actions {
		size += actionSize + len(a.Text) + len(a.Claim.Label) + len(a.Claim.Warning)
		if a.Via != nil {
			size += pointSize * len(*a.Via)
		}
	}
	return size
}

func readBatch(v value, _ int) ([]action.Action, error) {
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
		f.fail(op, "%q and %q conflict; give one action or a batch", op.key, batchKey)
	}
	if !list.isArray() {
		f.fail(list, "%q must be an array", batchKey)
	}
	claim := claimOf(f, action.Claim{})
	f.finishAction("")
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
		a.Held = f.modifiers("modifiers", "keys")
		f.expectButton(a.Op)
	}
	switch a.Op {
	case action.Drag:
		a.To = f.point("to_x", "to_y")
		if via := f.path("via"); via != nil {
			a.Via = &via
		}
	case action.Scroll:
		a.Notches = image.Pt(f.wholeOrZero("dx"), f.wholeOrZero("dy"))
	case action.Key:
		a.Chord = f.press(chordKeys...).Chord
		a.Chord.Mods |= f.modifiers("modifiers")
		if v, ok := f.optional("hold"); ok {
			a.Hold = f.seconds(v)
		}
	case action.Type:
		a.Text = f.exactText("text")
	case action.Launch:
		a.App = f.exactText("app")
	}
	f.finishAction(a.Op)
	if err := a.Validate(); err != nil {
		f.reject("%v", err)
	}
	return a, f.err
}

func opOf(f *fields) action.Op {
	v := f.required(opKeys...)
	op, err := parseOp(f.text(v))
	if err != nil {
		f.fail(v, "%v", err)
	}
	return op
}

// destructiveFrom is the lowest rating that counts as a warning.
const destructiveFrom = 0.5

// claimOf reads what the endpoint says of its proposal, on top of what it said
// of the whole batch. Nothing takes a warning away.
func claimOf(f *fields, claim action.Claim) action.Claim {
	if v, ok := f.optional("confidence"); ok {
		claim.Confidence = new(f.fraction(v))
	}
	if v, ok := f.optional("label"); ok {
		claim.Label = f.text(v)
	}
	if v, ok := f.optional("warning"); ok {
		claim.Warning = cmp.Or(strings.TrimSpace(f.text(v)), claim.Warning)
	}
	if v, ok := f.optional("destructive"); ok {
		claim.Harmless = !ratedDestructive(f, v)
		if !claim.Harmless {
			claim.Warning = cmp.Or(claim.Warning, "the endpoint rated this action destructive")
		}
	}
	claim.Harmless = f.flag("harmless", claim.Harmless)
	return claim
}

func ratedDestructive(f *fields, v value) bool {
	switch rating := v.token.(type) {
	case bool:
		return rating
	case string:
		f.fail(v, `"destructive" must be true, false or a number between 0 and 1, without quotes`)
	}
	return f.fraction(v) >= destructiveFrom
}
