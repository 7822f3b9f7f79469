//go:build !darwin || cgo

package card

import (
	"time"

	"fyne.io/fyne/v2"

	"guard/confirm"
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
	top      float32
	clock    box
	controls map[confirm.Control]box
	words    *confirm.Words
}

// footerState is all that can change on a card.
type footerState struct {
	countdown string
	controls  map[confirm.Control]confirm.ControlState
}

func footerStateOf(rules *confirm.Rules, now time.Time) footerState {
	state := footerState{rules.Countdown(now), map[confirm.Control]confirm.ControlState{}}
	for target := range rules.Areas {
		state.controls[target] = rules.State(target, now)
	}
	return state
}

func footerHeight(request confirm.Request) float32 {
	height := float32(2*footerPadding + buttonHeight)
	if request.Offers(confirm.TickBox) {
		height += tickRowHeight + gap
	}
	if request.Offers(confirm.StopButton) || request.Offers(confirm.MandateButton) || request.Offers(confirm.RememberButton) {
		height += wideButtonHeight + gap
	}
	return height
}

// newFooter keeps Allow, Deny and the box in the same places whatever else is on offer.
func newFooter(request confirm.Request, words *confirm.Words, top, width float32) footer {
	y := top + footerHeight(request) - footerPadding - buttonHeight
	allow := box{width - margin - buttonWidth, y, buttonWidth, buttonHeight}
	deny := box{allow.x - gap - buttonWidth, y, buttonWidth, buttonHeight}
	controls := map[confirm.Control]box{confirm.AllowButton: allow, confirm.DenyButton: deny}
	wide := box{margin, top + footerPadding, wideButtonWidth, wideButtonHeight}
	if request.Offers(confirm.TickBox) {
		// It ends short of Allow, so that a double click cannot take both steps.
		controls[confirm.TickBox] = box{margin, y - gap - tickRowHeight, allow.x - margin - gap, tickRowHeight}
	}
	if request.Offers(confirm.StopButton) {
		controls[confirm.StopButton] = wide
	}
	wide.x = width - margin - wide.w
	for _, offer := range []confirm.Control{confirm.MandateButton, confirm.RememberButton} { // never both
		if request.Offers(offer) {
			controls[offer] = wide
		}
	}
	return footer{top, box{margin, y, 140, buttonHeight}, controls, words}
}

func (f footer) clockSheet(countdown string) (s sheet) {
	s.write(factStyle.in(mutedColour).text(countdown), f.clock)
	return s
}

func (f footer) controlSheet(target confirm.Control, state confirm.ControlState) sheet {
	at, label := f.controls[target], f.words.Label(target)
	switch target {
	case confirm.AllowButton:
		return buttonSheet(at, strongStyle, label, "Alt+A", allowColours, state)
	case confirm.DenyButton:
		return buttonSheet(at, strongStyle, label, "Esc", denyColours, state)
	case confirm.StopButton:
		return buttonSheet(at, factStyle, label, "Alt+S", denyColours, state)
	case confirm.MandateButton:
		return buttonSheet(at, factStyle, label, "Alt+M", denyColours, state)
	case confirm.RememberButton:
		return buttonSheet(at, factStyle, label, "Alt+R", denyColours, state)
	default:
		return tickSheet(at, label, state)
	}
}

func buttonSheet(at box, st style, label, key string, colours buttonColours, state confirm.ControlState) (s sheet) {
	face, labelColour, keyColour := colours.resting, textColour, keyHintColour
	switch {
	case !state.Live:
		face, labelColour, keyColour = deadButton, deadColour, deadColour
	case state.Pressed:
		face = colours.pressed
	case state.Hovered:
		face = colours.hovered
	}
	s.panel(at, face, panelRadius)
	name, hint := st.in(labelColour).text(label), noteStyle.in(keyColour).text(key)
	at.x += (at.w - name.width - hintGap - hint.width) / 2
	s.writeWithHint(name, hint, at)
	return s
}

func tickSheet(at box, label string, state confirm.ControlState) (s sheet) {
	frame, labelColour, keyColour := cautionColour, textColour, mutedColour
	if !state.Live {
		frame, labelColour, keyColour = deadColour, deadColour, deadColour
	}
	square := box{at.x, at.y + (at.h-tickBoxSize)/2, tickBoxSize, tickBoxSize}
	if state.Ticked {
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
