//go:build !darwin || cgo

package confirm

import (
	"time"

	"fyne.io/fyne/v2"
)

// In points.
const (
	footerPadding = 16
	buttonWidth   = 132
	buttonHeight  = 38
	tickRowHeight = 24
	tickBoxSize   = 20

	wideButtonWidth  = (usualWidth - 2*margin - gap) / 2
	wideButtonHeight = 30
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
	controls  [controlCount]controlState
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

func footerHeight(request Request) float32 {
	offered, height := rulesFor(request), float32(2*footerPadding+buttonHeight)
	if offered.needsTick {
		height += tickRowHeight + gap
	}
	if offered.canStop || offered.canMandate {
		height += wideButtonHeight + gap
	}
	return height
}

// newFooter keeps Allow, Deny and the box in the same places whatever else is on offer.
func newFooter(request Request, top, width float32) footer {
	y := top + footerHeight(request) - footerPadding - buttonHeight
	allow := box{width - margin - buttonWidth, y, buttonWidth, buttonHeight}
	deny := box{allow.x - gap - buttonWidth, y, buttonWidth, buttonHeight}
	f := footer{top: top, clock: box{margin, y, 140, buttonHeight}, controls: map[control]box{allowButton: allow, denyButton: deny}}
	offered := rulesFor(request)
	if offered.needsTick {
		// It ends short of Allow, so that a double click cannot take both steps.
		f.controls[tickBox] = box{margin, y - gap - tickRowHeight, allow.x - margin - gap, tickRowHeight}
		f.tickLabel = tickLabel(request.Classes)
	}
	if offered.canStop {
		f.controls[stopButton] = box{margin, top + footerPadding, wideButtonWidth, wideButtonHeight}
	}
	if offered.canMandate {
		f.controls[mandateButton] = box{width - margin - wideButtonWidth, top + footerPadding, wideButtonWidth, wideButtonHeight}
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
		return buttonSheet(at, strongStyle, "Allow", "Alt+A", allowColours, state)
	case denyButton:
		return buttonSheet(at, strongStyle, "Deny", "Esc", denyColours, state)
	case stopButton:
		return buttonSheet(at, factStyle, stopLabel, "Alt+S", denyColours, state)
	case mandateButton:
		return buttonSheet(at, factStyle, mandateLabel, "Alt+M", denyColours, state)
	default:
		return tickSheet(at, f.tickLabel, state)
	}
}

func buttonSheet(at box, st style, label, key string, colours buttonColours, state controlState) (s sheet) {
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
	name, hint := st.in(labelColour).text(label), noteStyle.in(keyColour).text(key)
	at.x += (at.w - name.width - hintGap - hint.width) / 2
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

func (s *sheet) writeWithHint(label, hint letters, at box) {
	s.write(label, at)
	at.x += label.width + hintGap
	at.y += 0.5 // on to the label's baseline
	s.write(hint, at)
}
