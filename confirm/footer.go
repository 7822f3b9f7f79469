//go:build !darwin || cgo

package confirm

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"guard/action"
)

// In points.
const (
	footerPadding = 16
	buttonWidth   = 132
	buttonHeight  = 38
	tickRowHeight = 24
	tickBoxSize   = 20
)

// footer holds the countdown and the controls.
type footer struct {
	top       float32
	clock     box
	controls  map[control]box
	tickLabel string
}

// footerState is all that can change on a card.
type footerState struct {
	countdown string
	controls  [tickBox + 1]controlState
}

type controlState struct{ live, hovered, pressed, ticked bool }

func footerStateOf(r *rules, now time.Time) footerState {
	state := footerState{countdown: countdown(r.remaining(now))}
	for target := range r.areas {
		live := r.live(target, now)
		hovered := live && r.hovered == target
		state.controls[target] = controlState{live, hovered, hovered && r.pressed == target, target == tickBox && r.ticked}
	}
	return state
}

func footerHeight(classes []action.Class) float32 {
	if needsTick(classes) {
		return 2*footerPadding + tickRowHeight + gap + buttonHeight
	}
	return 2*footerPadding + buttonHeight
}

func newFooter(classes []action.Class, top, width float32) footer {
	y := top + footerHeight(classes) - footerPadding - buttonHeight
	allow := box{width - margin - buttonWidth, y, buttonWidth, buttonHeight}
	deny := box{allow.x - gap - buttonWidth, y, buttonWidth, buttonHeight}
	f := footer{top: top, clock: box{margin, y, 140, buttonHeight}, controls: map[control]box{allowButton: allow, denyButton: deny}}
	if needsTick(classes) {
		// It ends short of Allow, so that a double click cannot take both steps.
		f.controls[tickBox] = box{margin, top + footerPadding, allow.x - margin - gap, tickRowHeight}
		f.tickLabel = tickLabel(classes)
	}
	return f
}

func (f footer) clockSheet(countdown string) (s sheet) {
	s.write(factStyle.in(mutedColour).text(countdown), f.clock)
	return s
}

func (f footer) controlSheet(target control, state controlState) sheet {
	switch at := f.controls[target]; target {
	case allowButton:
		return buttonSheet(at, "Allow", "Alt+A", allowColours, state)
	case denyButton:
		return buttonSheet(at, "Deny", "Esc", denyColours, state)
	default:
		return tickSheet(at, f.tickLabel, state)
	}
}

func buttonSheet(at box, label, key string, colours buttonColours, state controlState) (s sheet) {
	face, labelColour, keyColour := colours.resting, textColour, keyHintColour
	switch {
	case !state.live:
		face, labelColour, keyColour = deadButton, deadColour, deadColour
	case state.pressed:
		face = colours.pressed
	case state.hovered:
		face = colours.hovered
	}
	s.panel(at, face, panelRadius)
	name, hint := strongStyle.in(labelColour).text(label), noteStyle.in(keyColour).text(key)
	at.x += (at.w - name.MinSize().Width - hintGap - hint.MinSize().Width) / 2
	s.writeWithHint(name, hint, at)
	return s
}

func tickSheet(at box, label string, state controlState) (s sheet) {
	frame, labelColour, keyColour := cautionColour, textColour, mutedColour
	if !state.live {
		frame, labelColour, keyColour = deadColour, deadColour, deadColour
	}
	square := box{at.x, at.y + (at.h-tickBoxSize)/2, tickBoxSize, tickBoxSize}
	if state.ticked {
		s.panel(square, allowColours.resting, 4)
		corner := fyne.NewPos(square.x, square.y)
		s.stroke(textColour, 2, corner.AddXY(5, 10), corner.AddXY(9, 14), corner.AddXY(15, 6))
	} else {
		s.panel(square, frame, 4)
		s.panel(square.inset(2), footerColour, 2)
	}
	at.x += tickBoxSize + 10
	s.writeWithHint(bodyStyle.in(labelColour).text(label), noteStyle.in(keyColour).text("Alt+C"), at)
	return s
}

const hintGap = 8

func (s *sheet) writeWithHint(label, hint *canvas.Text, at box) {
	s.write(label, at)
	at.x += label.MinSize().Width + hintGap
	at.y += 0.5 // on to the label's baseline
	s.write(hint, at)
}
