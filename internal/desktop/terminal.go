package desktop

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"guard/action"
	"guard/internal/proc"
	"guard/screenstate"
)

// webTerminal matches the names of the hidden field through which xterm.js takes keys, in a page and in VS Code.
var webTerminal = regexp.MustCompile(`^Terminal (input$|\d+,)`)

// terminalState waits until a shell has dealt with all earlier input: a Return
// that is still on its way makes a prompt no prompt.
func (d *Desktop) terminalState(ctx context.Context, pid int) (proc.Terminal, error) {
	const patience = 3 * time.Second
	for giveUp := time.Now().Add(patience); ; {
		var state proc.Terminal
		rested := d.display.Rests(pid, func() { state = proc.TerminalOf(pid, ProgramName) })
		if !state.AtPrompt || rested && !state.Unsettled {
			return state, nil
		}
		if time.Now().After(giveUp) {
			return proc.Terminal{}, nil
		}
		if err := Pause(ctx, 200*time.Microsecond); err != nil {
			return state, err
		}
	}
}

// readTerminal says in the target which program would get the input.
func (d *Desktop) readTerminal(ctx context.Context, s *sight, byPointer bool) (err error) {
	s.terminal, err = d.terminalState(ctx, s.Window.PID)
	t, state := &s.Target, s.terminal
	switch t.Running, t.AtPrompt = strings.Join(state.Running, " or "), state.AtPrompt; {
	case state.Tabs == 0:
		t.Running = unknownProgram
	case byPointer && !state.Raw:
		// A program that reads whole lines hears nothing of the pointer.
		t.Running, t.AtPrompt = "", false
	case state.Tabs > 1 && !state.AtPrompt:
		t.Running += ", in one of its tabs"
	}
	return err
}

// awaitPrompt gives a short command or a completion that the last step started time to end.
func (s *scene) awaitPrompt(ctx context.Context) error {
	const patience = time.Second
	if s.action.Op != action.Key && s.action.Op != action.Type {
		return nil
	}
	giveUp := time.Now().Add(patience - s.previous.age())
	for s.terminal.Tabs > 0 && !s.terminal.AtPrompt && !s.terminal.Interactive && time.Now().Before(giveUp) {
		if err := Pause(ctx, 2*pollInterval); err != nil {
			return err
		}
		now, err := s.read(ctx, false)
		if err != nil {
			return err
		}
		s.adopt(now)
	}
	return nil
}

// checkTerminal goes before each key, since any key may start or end a program.
func (s *scene) checkTerminal(ctx context.Context) error {
	if s.terminal.Tabs == 0 {
		return nil
	}
	// A shell runs helpers for a moment, to colour or complete the line.
	const patience = 500 * time.Millisecond
	for giveUp := time.Now().Add(patience); ; {
		now, err := s.desktop.terminalState(ctx, s.Window.PID)
		if err != nil || now.AtPrompt == s.terminal.AtPrompt && slices.Equal(now.Running, s.terminal.Running) {
			return err
		}
		if time.Now().After(giveUp) {
			what := "the terminal does not say which program would get the keys now"
			if now.Tabs > 0 {
				what = fmt.Sprintf("the terminal has moved on, and the keys would now go to %q", strings.Join(now.Running, " or "))
			}
			return &screenstate.Change{Reason: action.TargetChanged, What: what}
		}
		if err := Pause(ctx, pollInterval); err != nil {
			return err
		}
	}
}
