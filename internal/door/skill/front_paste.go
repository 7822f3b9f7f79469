package skill

import (
	"context"
	"fmt"
	"time"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop/agentdesktop"
)

// When set-value fails with a safe retry, run.mjs focuses the field, reads the
// clipboard, copies the text and presses cmd+v; at its exit it puts the
// clipboard back. This file follows those commands, each a process of its own.

func (f *Front) setValue(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
	reply := f.forward(ctx, c)
	m := f.memory.load()
	m.Write = nil
	if !reply.OK && reply.Error.Disposition.Retry == "safe" {
		m.Write = &pendingWrite{Ref: c.Arg(0), Snapshot: c.Flags["snapshot"], Text: m.digest(c.Arg(1)), Failed: time.Now()}
	}
	return f.remember(m, c, reply)
}

func (f *Front) borrowClipboard(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
	m := f.memory.load()
	if m.Write == nil || m.Write.Copied || m.Write.Borrowed {
		return f.forward(ctx, c)
	}
	m.Write.Borrowed, m.Loan = true, &loan{}
	text, seal, lent := f.lend(ctx, c)
	reply := agentdesktop.SuccessReply(c.Name, map[string]any{"type": "text", "found": false})
	switch {
	case !lent:
		reply = f.forward(ctx, c)
		var held struct{ Text *string }
		if reply.OK && agentdesktop.Decode(reply, &held) == nil {
			text = held.Text
		}
	case text != nil:
		reply = agentdesktop.SuccessReply(c.Name, map[string]any{"type": "text", "text": *text})
	}
	if text != nil && fitsArgument(*text) {
		m.Loan.Text, m.Loan.Seal = m.digest(*text), seal
	}
	return f.remember(m, c, reply)
}

// lend gives the user's text sealed, or nil if the clipboard holds no text. Neither
// shows the script anything, so nobody is asked. Any other read is for the gate.
func (f *Front) lend(ctx context.Context, c agentdesktop.Command) (sealed *string, key *seal, lent bool) {
	if c.Has("format") || len(agentdesktop.FilesWritten(c)) > 0 {
		return nil, nil, false
	}
	text, err := gate.Seeing(f.home, func() (*string, error) { return f.desktop.ClipboardText(ctx) })
	if err != nil || text == nil {
		return nil, nil, err == nil
	}
	key = newSeal()
	if closed := key.close(*text); f.desktop.IsNew(*text) && fitsArgument(*text) && fitsArgument(closed) {
		return &closed, key, true
	}
	return nil, nil, false
}

func (f *Front) changeClipboard(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
	actions, err := translate(c)
	if err != nil {
		return FromOutcomes(c.Name, nil, err)
	}
	m, change := f.memory.load(), actions[0]
	var content string // stays empty for a clear, as in a loan of no text
	if c.Name == "clipboard-set" {
		content = m.digest(change.Text)
	}
	copiesWrite := m.Write != nil && !m.Write.Copied && content == m.Write.Text
	switch {
	case m.Loan == nil:
		return f.do(ctx, c, change)
	case !copiesWrite && content == m.Loan.Text && change.Verb == c.Name && !c.Has("trace"):
		if m.Loan.Seal != nil {
			return f.restoreSealed(ctx, c, *m.Loan)
		}
		return f.restoreClipboard(ctx, c, change, m.Loan.Changed)
	case !m.Loan.Changed && !f.desktop.ClipboardSurvives(ctx, m.Loan.Text != ""):
		change.Verb = "overwrite-clipboard" // the script can put back only text
	}
	// Noted beforehand, so that the restore gets through even after a crash.
	unchanged := !m.Loan.Changed
	m.Loan.Changed = true
	if copiesWrite {
		m.Write.Copied = true
	}
	if err := f.memory.save(m); err != nil {
		return FromOutcomes(c.Name, nil, err)
	}
	reply := f.do(ctx, c, change)
	if unchanged && !reply.OK && reply.Error.Disposition.Delivery == action.NotDelivered {
		m.Loan.Changed = false
	}
	return f.remember(m, c, reply)
}

// restoreSealed passes on none of the program's words, which may quote the text.
func (f *Front) restoreSealed(ctx context.Context, c agentdesktop.Command, lent loan) agentdesktop.Reply {
	text, err := lent.Seal.open(c.Arg(0))
	if err != nil {
		return FromOutcomes(c.Name, nil, fmt.Errorf("cannot unseal the user's clipboard: %w", err))
	}
	order := agentdesktop.Order{Command: agentdesktop.Command{Name: c.Name}, GivesBack: true}
	restore := action.Action{Op: action.Command, Verb: c.Name, Text: text, Element: order.Element()}
	switch reply := f.restoreClipboard(ctx, agentdesktop.Command{Name: c.Name, Args: []string{text}}, restore, lent.Changed); {
	case reply.OK:
		return agentdesktop.SuccessReply(c.Name, map[string]string{"type": "text"})
	case reply.Reason != "":
		return reply
	default:
		return agentdesktop.FailureReply(c.Name, reply.Error.Code, "guard: the real agent-desktop did not put the user's clipboard back")
	}
}

// restoreClipboard undoes what guard let through, and forgets the paste.
func (f *Front) restoreClipboard(ctx context.Context, c agentdesktop.Command, restore action.Action, changed bool) agentdesktop.Reply {
	// An untouched clipboard may hold more than the script could put back.
	reply := FromOutcomes(c.Name, nil, nil)
	if changed {
		outcomes, err := f.gate.RestoreClipboard(ctx, restore)
		reply = f.reply(c, outcomes, err)
	}
	if !reply.OK {
		return reply
	}
	return f.remember(memory{}, c, reply)
}

// press judges the one paste that finishes a failed write as that write, bound to its field and text.
func (f *Front) press(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
	m := f.memory.load()
	key, err := keyOf(c)
	write := m.Write
	if err != nil || write == nil || key.Chord != (action.Chord{Mods: action.Cmd, Key: "v"}) {
		return f.forward(ctx, c)
	}
	m.Write = nil
	if err := f.memory.save(m); err != nil {
		return FromOutcomes(c.Name, nil, err)
	}
	text, err := f.desktop.ClipboardText(ctx)
	if err != nil || text == nil || m.digest(*text) != write.Text {
		return f.forward(ctx, c)
	}
	order := agentdesktop.Order{Command: c, Ref: write.Ref, Snapshot: write.Snapshot, NeedsFocus: true}
	return f.do(ctx, c, action.Action{Op: action.SetValue, Verb: "paste", Text: *text, Chord: key.Chord, Element: order.Element()})
}

// remember turns an invitation to go on with the paste into a failure if the next step could not be recognised.
func (f *Front) remember(m memory, c agentdesktop.Command, reply agentdesktop.Reply) agentdesktop.Reply {
	if err := f.memory.save(m); err != nil && c.Name == "set-value" && m.Write != nil {
		return FromOutcomes(c.Name, nil, err)
	}
	return reply
}
