package provider

import (
	"errors"
	"fmt"
	"image"
	"io"
	"iter"
	"slices"
	"time"

	"guard/action"
)

const (
	maxSteps = 4096
	// maxPause bounds one wait or held key, and maxTurnPause all of a turn's.
	maxPause     = 100 * time.Second
	maxTurnPause = 300 * time.Second
)

// Format is one endpoint's way of proposing actions and of being answered.
type Format interface {
	// read finds the calls in a top-level value. It fails only if they cannot
	// be answered; any other fault is left in its call.
	read(v value) (*Turn, error)
	// reply gives the value that answers a turn, from a result for each call.
	reply(t *Turn, results []result) any
	// showsScreen reports whether the reply to a call holds a screenshot that was not asked for.
	showsScreen(c *call, wentThrough bool) bool
}

// FormatNamed gives the format "anthropic", "openai" or "gemini", or else nil.
func FormatNamed(name string) Format {
	switch foldName(name) {
	case "anthropic":
		return anthropic{}
	case "openai":
		return openAI{}
	case "gemini":
		return gemini{}
	default:
		return nil
	}
}

// wrapping is what a turn's calls came in, which its reply mirrors.
type wrapping int

const (
	bare wrapping = iota
	inList
	inMessage
)

// Turn is the calls in one JSON value. They run in order, up to the first that does not go through.
type Turn struct {
	format   Format
	wrapping wrapping
	calls    []*call
	line     int
}

// call is what gets one reply.
type call struct {
	id, name string
	// newer marks Anthropic's toolset and Gemini's Interactions API, which are answered differently.
	newer  bool
	steps  []step
	checks []safetyCheck
	// onGrid is set where points are thousandths of the screen, not pixels of the screenshot.
	onGrid bool
	// fault is why the call is bad input.
	fault error
}

type stepKind int

const (
	sends stepKind = iota
	buttonDown
	buttonUp
	keyDown
	keyUp
	waits
	looks
	zooms
	findsPointer
	unknownStep
)

// step is one of the endpoint's actions.
type step struct {
	// name is the endpoint's word for it, and always one that guard knows.
	name string
	kind stepKind
	// inputs are what it sends. For a button they are the move to its point,
	// and for a key its press.
	inputs []action.Action
	// fromPointer puts the first input wherever the pointer then is.
	fromPointer bool
	// distance turns the first input into a scroll once the step is placed.
	distance image.Point
	unit     scrollUnit
	pause    time.Duration
	region   image.Rectangle
}

func sending(inputs ...action.Action) step { return step{inputs: inputs} }

// ReadTurns yields each top-level JSON value as soon as it is complete. A call
// that is wrong but can be answered is no error here; see FirstFault. Reading
// stops after an error, and input with no value is one.
func ReadTurns(r io.Reader, format Format) iter.Seq2[*Turn, error] {
	return readValues(newJSONReader(r), "the endpoint's tool call", func(v value, line int) (*Turn, error) {
		turn, err := format.read(v)
		if err != nil {
			return nil, err
		}
		turn.format, turn.line = format, line
		if whole := fieldsOf(v); v.isObject() && len(turn.calls) > 0 {
			whole.read = slices.Clone(callHolders)
			whole.finishEnvelope()
			turn.calls[0].blame(whole.err)
		}
		turn.validate()
		return turn, nil
	})
}

// validate blames the call at which a limit is passed.
func (t *Turn) validate() {
	var actions, steps int
	var pause time.Duration
	for _, c := range t.calls {
		for _, s := range c.steps {
			actions, pause = actions+1, pause+s.pause
			for _, input := range s.inputs {
				if c.blame(input.Validate()); c.fault == nil && steps <= maxSteps {
					steps, pause = steps+len(input.Steps()), pause+input.Hold
				}
			}
		}
		switch {
		case actions > maxBatchSize:
			c.blame(fmt.Errorf("the turn is past the limit of %d actions", maxBatchSize))
		case steps > maxSteps:
			c.blame(fmt.Errorf("the turn is past the limit of %d steps", maxSteps))
		case pause > maxTurnPause:
			c.blame(fmt.Errorf("the turn's waits and held keys are past the limit of %.0f seconds in all", maxTurnPause.Seconds()))
		}
	}
}

// blame keeps the first fault.
func (c *call) blame(fault error) {
	if c.fault == nil && fault != nil {
		c.fault = invalid("", fault)
	}
}

// FirstFault gives the error of the first call that is bad input, wrapping action.ErrInvalid.
func FirstFault(turns ...*Turn) error {
	for _, t := range turns {
		for i, c := range t.calls {
			if c.fault != nil {
				return invalid(fmt.Sprintf("line %d: call %d: ", t.line, i+1), c.fault)
			}
		}
	}
	return nil
}

// Size is roughly the bytes that the turn holds on to.
func (t *Turn) Size() int {
	size := actionSize
	for _, c := range t.calls {
		size += actionSize + len(c.id) + len(c.name)
		for _, check := range c.checks {
			size += actionSize + len(check.ID) + len(check.Code) + len(check.Message)
		}
		for _, s := range c.steps {
			size += actionSize + SizeOf(s.inputs)
		}
	}
	return size
}

// callsIn reads the items of a message. readCall returns nil for one that is
// not guard's to answer, such as text or another tool's call.
func callsIn(list value, readCall func(*fields) (*call, error)) (calls []*call, err error) {
	if !list.isArray() {
		return nil, list.errorf("the calls must be in an array")
	}
	for _, item := range list.children {
		if !item.isObject() {
			return nil, item.errorf("each item of a turn must be an object")
		}
		c, err := readCall(fieldsOf(item))
		if err != nil {
			return nil, err
		}
		if c != nil {
			calls = append(calls, c)
		}
		if len(calls) > maxBatchSize {
			return nil, item.errorf("the turn is past the limit of %d calls", maxBatchSize)
		}
	}
	return calls, nil
}

var (
	errHistory = errors.New("this holds an earlier result, so its calls may have run already; give only the endpoint's newest turn")
	errNested  = errors.New("an array holds the calls of one turn, not whole messages or responses; give each of those on its own")
)

// unknownAction quotes only a single word, since "type hunter2" is not one to repeat.
func unknownAction(f *fields, name string) {
	if !oneWord.MatchString(name) {
		f.fail(f.object, "the action must be one word, with its arguments apart")
	}
	f.fail(f.object, "unknown action %.40q", name)
}
