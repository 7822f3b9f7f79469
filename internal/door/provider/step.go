package provider

import (
	"image"
	"time"

	"guard/action"
)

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

// toggling is the step of a key or a button that goes down or up.
func toggling(kind stepKind, input action.Action) step {
	return step{kind: kind, inputs: []action.Action{input}}
}

// points reports whether the step is aimed with the pointer. Only its first input can be.
func (s step) points() bool { return len(s.inputs) > 0 && s.inputs[0].Op.Points() }

// clicks gives the click of a button's folded name.
var clicks = map[string]action.Op{
	"left": action.Click, "right": action.RightClick, "middle": action.MiddleClick, "wheel": action.MiddleClick,
	"back": action.BackClick, "forward": action.ForwardClick,
}

func pressing(mods action.Modifiers, key string) action.Action {
	return action.Action{Op: action.Key, Chord: action.Chord{Mods: mods, Key: key}}
}

// typing sends nothing for no text, which endpoints do propose.
func typing(text string) []action.Action {
	if text == "" {
		return nil
	}
	return []action.Action{{Op: action.Type, Text: text}}
}

// endOf is where a pointer operation leaves the pointer.
func endOf(a action.Action) image.Point {
	if a.Op == action.Drag {
		return a.To
	}
	return a.At
}

// dragging takes a path of at least two points.
func dragging(path []image.Point) action.Action {
	a := action.Action{Op: action.Drag, At: path[0], To: path[len(path)-1]}
	if via := path[1 : len(path)-1]; len(via) > 0 {
		a.Via = &via
	}
	return a
}

const maxNotches = 1000

// scrollUnit is what an endpoint counts a scroll in.
type scrollUnit int

const (
	inNotches scrollUnit = iota
	inPixels
	inThousandths
)

// scrolling puts off the limit on notches until the distance is in notches. A
// scroll of nothing only moves the pointer.
func scrolling(a action.Action, distance image.Point, unit scrollUnit) step {
	a.Op = action.Move
	return step{inputs: []action.Action{a}, distance: distance, unit: unit}
}

// notches converts a step's distance, for a screenshot of the given size. Any
// distance at all is at least one notch.
func (s step) notches(picture image.Point, pixelsPerNotch int) image.Point {
	convert := func(distance, side int) int {
		size, sign := max(distance, -distance), min(max(distance, -1), 1)
		switch s.unit {
		case inNotches:
			return distance
		case inThousandths:
			size = size * side / gridSize
		}
		return sign * max(1, (size+pixelsPerNotch/2)/pixelsPerNotch)
	}
	return image.Pt(convert(s.distance.X, picture.X), convert(s.distance.Y, picture.Y))
}
