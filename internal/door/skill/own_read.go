package skill

import (
	"context"
	"errors"
	"slices"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop"
	"guard/internal/desktop/agentdesktop"
)

var errNotARead = errors.New("not a reading command")

// read answers the commands that change nothing.
func (b *Own) read(ctx context.Context, c agentdesktop.Command) (any, error) {
	switch c.Name {
	case "snapshot":
		return gate.Seeing(b.home, func() (any, error) { return b.snapshot(ctx, c) })
	case "get":
		return gate.Seeing(b.home, func() (any, error) { return b.get(ctx, c) })
	case "list-windows":
		return gate.Seeing(b.home, func() (any, error) { return b.listWindows(c) })
	case "session":
		if len(c.Args) == 0 || c.Args[0] != "start" {
			return nil, unsupported("stored sessions")
		}
		return map[string]string{"session_id": gate.NewRun()}, nil
	case "cursor-overlay":
		// There is nothing to draw or take away: here the real pointer goes to each element.
		return map[string]string{"cursor": "the real pointer"}, nil
	default:
		return nil, errNotARead
	}
}

func (b *Own) readClipboard(ctx context.Context, c agentdesktop.Command) agentdesktop.Reply {
	outcomes, err := b.gate.Do(ctx, action.Action{Op: action.Command, Verb: action.ReadClipboard})
	if granted := FromOutcomes(c.Name, outcomes, err); !granted.OK {
		return granted
	}
	content, err := gate.Seeing(b.home, func() (desktop.Content, error) { return b.desktop.ReadClipboard(ctx, action.Copied, desktop.PlainText) })
	if content.Type == "" {
		return reply(c, map[string]any{"found": false}, err)
	}
	return reply(c, map[string]any{"found": true, "type": "text", "text": string(content.Data)}, err)
}

// target is the live control behind a ref.
type target struct {
	window  desktop.AppWindow
	element *desktop.Element
	entry   refEntry
}

func (t target) address() desktop.Address {
	return desktop.Address{Window: t.window.ID, Handle: t.element.Handle}
}

func (b *Own) resolve(ctx context.Context, c agentdesktop.Command) (target, error) {
	if len(c.Args) == 0 {
		return target{}, unsupported(c.Name + " without a ref")
	}
	_, e, err := b.refs.find(c.Args[0], c.Flags["snapshot"])
	if err != nil {
		return target{}, err
	}
	t, err := b.revive(ctx, e)
	if err == nil && labelDigest(t.element) != e.Label {
		return target{}, fail("STALE_REF", "the element now says something else; take a new snapshot")
	}
	return t, err
}

func (b *Own) revive(ctx context.Context, e refEntry) (target, error) {
	windows, err := b.desktop.Windows("")
	if err != nil {
		return target{}, err
	}
	at := slices.IndexFunc(windows, func(w desktop.AppWindow) bool { return w.ID == e.Window && w.PID == e.PID })
	if at < 0 {
		return target{}, fail("WINDOW_NOT_FOUND", "the element's window is no longer on the screen")
	}
	element, err := b.desktop.Tree(ctx, windows[at], e.Handle)
	if err == nil && (element == nil || element.Role != e.Role) {
		err = fail("STALE_REF", "the element is no longer showing; take a new snapshot")
	}
	return target{windows[at], element, e}, err
}

func (b *Own) get(ctx context.Context, c agentdesktop.Command) (any, error) {
	t, err := b.resolve(ctx, c)
	if err != nil {
		return nil, err
	}
	e, property := t.element, c.Flags["property"]
	var value any
	switch property {
	case "value":
		value = desktop.ValueOf(e)
	case "", "text":
		if value = desktop.ValueOf(e); e.Value == "" && !desktop.IsField(e) {
			value = desktop.NameOf(e)
		}
	case "title":
		value = desktop.NameOf(e)
	case "role":
		value = desktop.RoleOf(e)
	case "states":
		value = append([]string{}, desktop.StatesOf(e)...)
	case "bounds":
		value = boundsOf(e.Bounds)
	default:
		return nil, fail("INVALID_ARGS", "--property is one of text, value, title, role, states and bounds")
	}
	return map[string]any{"property": property, "ref": c.Args[0], "value": value}, nil
}

func (b *Own) listWindows(c agentdesktop.Command) (any, error) {
	type listed struct {
		windowInfo
		App     string  `json:"app_name"`
		PID     int     `json:"pid"`
		Bounds  *bounds `json:"bounds"`
		Focused bool    `json:"is_focused"`
	}
	windows, err := b.desktop.Windows(c.Flags["app"])
	list := make([]listed, len(windows))
	for i, w := range windows {
		list[i] = listed{windowInfo{windowID(w), w.Title}, w.App, w.PID, boundsOf(w.Bounds), w.Focused}
	}
	return list, err
}
