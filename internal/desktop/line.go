package desktop

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"guard/action"
	"guard/internal/desktop/command"
	"guard/internal/proc"
	"guard/risk"
)

// What a line holds is read from its shell. Whose it is comes from guard's record of its own keys.

// lineRecord says which shell guard's last keys were seen to reach. It outlives the process, and holds no text.
type lineRecord struct {
	// Window and Handle are the control at which they were aimed.
	Window uint32 `json:"window"`
	Handle string `json:"handle"`
	Shell  int    `json:"shell"`
	// Read is the shell's count after them, if all of its line was then guard's. Any other key raises it.
	Read int `json:"read"`
}

// loadLine is zero, and so claims nothing, if the record is lost or is of another control.
func (s *scene) loadLine() (r lineRecord) {
	data, _ := os.ReadFile(s.desktop.state + ".line")
	if json.Unmarshal(data, &r) != nil || r.Window != s.Window.ID || r.Handle != s.Handle {
		return lineRecord{}
	}
	return r
}

func (s *scene) saveLine(r lineRecord) error { return overwrite(s.desktop.state+".line", r) }

func (r lineRecord) owns(shell int, e proc.Editor) bool {
	return isIdle(e) || e.Ready && shell == r.Shell && e.Read == r.Read
}

func isIdle(e proc.Editor) bool { return e.Ready && e.Line == "" }

// editors reads the line of each tab. One that cannot be read is not ready.
func (s *scene) editors() map[int]proc.Editor {
	all := map[int]proc.Editor{}
	for _, shell := range s.terminal.Shells {
		if e, err := proc.EditorOf(shell); err == nil {
			all[shell] = e
		} else {
			all[shell] = proc.Editor{}
		}
	}
	return all
}

// presses reports whether the step is one of some chords.
func (s *scene) presses(chords string) bool {
	return s.action.Op == action.Key && slices.Contains(strings.Fields(chords), s.action.Chord.String())
}

// ownLine is the line that Return would run, ctrl+c stop or a key page through, if it is all guard's, and the files that it would reach.
func (s *scene) ownLine() (*action.CommandLine, []action.File) {
	pages := s.terminal.Interactive && risk.TurnsPage(s.action)
	if s.terminal.Tabs == 0 || !pages && !s.presses("Return ctrl+c") {
		return nil, nil
	}
	record := s.loadLine()
	if record.Shell == 0 || !slices.Contains(s.terminal.Shells, record.Shell) {
		return nil, nil
	}
	for shell, e := range s.editors() {
		// The key may go to any tab, so it must be harmless in the others.
		if shell != record.Shell && !isIdle(e) {
			return nil, nil
		}
	}
	b, err := proc.BashOf(record.Shell)
	started := b.Running && b.Read == record.Read+len("\r") && !s.presses("Return")
	if err != nil || !started && (!s.terminal.AtPrompt || !record.owns(record.Shell, b.Editor)) {
		return nil, nil
	}
	line, files := command.Typed(b)
	if line == nil || s.presses("Return") {
		return line, files
	}
	line.Started, line.Paged = started, pages && command.Paged(*line, proc.Foreground(record.Shell))
	return line, nil
}

// checkLine judges the line again, and adds to the last check that no shell has had a key since.
func (s *scene) checkLine(lastCheck func() error) (func() error, error) {
	if s.line == nil {
		return lastCheck, nil
	}
	changed := targetChanged("the command line, or one of its programs or files, changed after it was judged")
	before := s.editors()
	line, files := s.ownLine()
	// A line that has ended leaves an empty one, on which ctrl+c does nothing.
	ended := line != nil && s.line.Started && !line.Started && line.Text == ""
	if line == nil || !ended && (*line != *s.line || !slices.Equal(files, s.lineFiles)) {
		return nil, changed
	}
	return func() error {
		if !maps.Equal(before, s.editors()) {
			return changed
		}
		return lastCheck()
	}, nil
}

// lineKeys put nothing on a line but the completion of a word. Others may recall a line, or paste.
const lineKeys = `BackSpace Delete Left Right Home End Tab alt+b alt+f alt+d alt+BackSpace
	ctrl+a ctrl+b ctrl+e ctrl+f ctrl+h ctrl+k ctrl+l ctrl+u ctrl+w`

// followLine goes before the step's keys, and what it returns once they have all been sent. In between
// there is no record, so a line with a key still on its way is never taken for whole.
func (s *scene) followLine(ctx context.Context) (sent func(), err error) {
	nothing := func() {}
	staysInPager := s.line != nil && s.line.Paged && s.action.Text != "q" && !s.presses("q")
	if s.terminal.Tabs == 0 || staysInPager || s.presses("Return ctrl+c") || s.action.Op == action.Key && s.action.Chord.Key == "" {
		return nothing, nil
	}
	record := s.loadLine()
	if err := s.saveLine(lineRecord{}); err != nil {
		return nil, fmt.Errorf("cannot note the input for the next step: %w", err)
	}
	edits := s.action.Op == action.Type || s.action.Hold == 0 && (s.action.Chord.Types() || s.presses(lineKeys))
	if !s.terminal.AtPrompt || !edits {
		return nothing, nil
	}
	before := s.editors()
	for _, e := range before {
		if !e.Ready {
			return nothing, nil
		}
	}
	return func() {
		shell, now := s.awaitKeys(ctx, before)
		was, text := before[shell], s.action.Text
		isText := now.Read == was.Read+len(text) && len(now.Line) == len(was.Line)+len(text) && strings.Contains(now.Line, text)
		if record.owns(shell, was) && now.Commands == was.Commands && (isText || s.action.Op == action.Key) {
			_ = s.saveLine(lineRecord{Window: s.Window.ID, Handle: s.Handle, Shell: shell, Read: now.Read}) // without it Return asks
		}
	}, nil
}

// awaitKeys finds the shell that has read the step's keys, once it has dealt with them. It gives 0 if none has.
// That a terminal rests is not enough: it may be waiting for the X server, with a key in hand.
func (s *scene) awaitKeys(ctx context.Context, before map[int]proc.Editor) (reader int, after proc.Editor) {
	const patience = 3 * time.Second
	var state proc.Terminal
	_, err := Poll(ctx, patience, time.Millisecond, func() (_ bool, err error) {
		for shell, e := range s.editors() {
			if e.Read >= before[shell].Read+max(1, len(s.action.Text)) {
				reader = shell
			}
		}
		state, err = s.desktop.terminalState(ctx, s.Window.PID)
		return reader != 0 && state.AtPrompt || state.Interactive || state.Tabs == 0, err
	})
	if err != nil || !state.AtPrompt {
		return 0, proc.Editor{}
	}
	return reader, s.editors()[reader]
}
