package risk_test

import (
	"image"
	"testing"
	"time"

	"guard/action"
)

func TestOtherButtons(t *testing.T) {
	triple, middle := action.Action{Op: action.TripleClick}, action.Action{Op: action.MiddleClick}
	back, forward := action.Action{Op: action.BackClick}, action.Action{Op: action.ForwardClick}
	check(t, []example{
		{triple, on("entry", "Title"), "ordinary"},
		{triple, on("paragraph", "Glaciers feed them", web), "ordinary"},
		{triple, on("push button", "Zoom"), "unknown"},
		{triple, on("push button", "Erase"), "delete"},
		{triple, on("icon", "run.sh", files), "execute"},
		{middle, on("text", ""), "ordinary"},
		{middle, on("terminal", "", blind), "execute"},
		{middle, on("link", "Help", web), "ordinary"},
		{middle, on("link", "Erase", web), "delete"},
		{middle, on("menu item", "Erase"), "delete"},
		{middle, on("icon", "Work", files), "ordinary"},
		{middle, on("table cell", "Work"), "unknown"},
		{middle, on("page tab", "Work", files), "ordinary"},
		{middle, on("page tab", "a.txt", in("mousepad", "a.txt - Mousepad")), "ordinary"},
		{middle, on("page tab", "b.txt", in("mousepad", "a.txt - Mousepad")), "discard"},
		{middle, on("page tab", "Form", in("chromium", "Form")), "discard"},
		{middle, on("", "", blind), "unknown"},
		{back, on("document web", "", web), "ordinary"},
		{forward, on("layered pane", "", files), "ordinary"},
		{back, on("menu item", "Erase", files), "delete"},
		{back, on("text", "", in("sketcher", "")), "unknown"},
	})
}

func TestHeldModifiers(t *testing.T) {
	with := func(mods action.Modifiers, a action.Action) action.Action { a.Held = mods; return a }
	scroll := action.Action{Op: action.Scroll}
	check(t, []example{
		{with(action.Shift, click), on("table cell", "a.txt", files), "ordinary"},
		{with(action.Ctrl, click), on("layered pane", "", files), "ordinary"},
		{with(action.Ctrl, click), on("link", "Next", web), "ordinary"},
		{with(action.Shift, click), on("menu item", "Move to Trash"), "delete"},
		{with(action.Shift, click), on("push button", "Archive"), "unknown"},
		{with(action.Shift, click), on("terminal", ""), "ordinary"},
		{with(action.Ctrl, click), on("terminal", ""), "unknown"},
		{with(action.Shift, doubleClick), on("table cell", "a.txt", files), "unknown"},
		{with(action.Alt, click), on("text", ""), "unknown"},
		{with(action.Super, click), on("push button", "Erase"), "delete unknown"},
		{with(action.Ctrl, scroll), on("text", ""), "ordinary"},
		{with(action.Alt, scroll), on("text", ""), "unknown"},
		{with(action.Shift, drag), on("text", "", droppedOn(on("text", ""))), "ordinary"},
		{with(action.Alt, drag), on("text", "", droppedOn(on("text", ""))), "unknown"},
	})
}

func TestWaypoints(t *testing.T) {
	via := func(x, y int) action.Action { return action.Action{Op: action.Drag, Via: &[]image.Point{{x, y}}} }
	sized := func(t *action.Target) { t.Bounds = image.Rect(0, 0, 100, 100) }
	text := on("text", "", sized, droppedOn(on("text", "", sized)))
	check(t, []example{
		{via(50, 50), text, "ordinary"},
		{via(50, 200), text, "unknown"},
		{via(50, 200), on("title bar", "", sized), "ordinary"},
		{via(50, 200), on("icon", "a", sized, droppedOn(on("icon", "Trash"))), "delete unknown"},
	})
}

func TestHeldKeysAndTaps(t *testing.T) {
	held := func(chord string) action.Action { a := key(chord); a.Hold = time.Second; return a }
	check(t, []example{
		{held("Down"), on("table cell", "a"), "ordinary"},
		{held("BackSpace"), on("text", ""), "ordinary"},
		{held("shift"), on("text", ""), "ordinary"},
		{held("Return"), on("push button", "Cancel"), "unknown"},
		{held("ctrl+w"), on("text", "", in("gedit", "a.txt")), "unknown"},
		{held("Delete"), on("icon", "a", files), "delete unknown"},
		{key("shift"), on("", "", blind), "ordinary"},
		{key("ctrl"), on("push button", "Erase", unsure), "ordinary"},
		{key("alt"), on("", "", blind), "unknown"},
		{key("super"), on("text", ""), "unknown"},
	})
}

func TestWindowRequests(t *testing.T) {
	clean, edited := on("frame", "", in("mousepad", "a.txt")), on("frame", "", in("mousepad", "*a.txt"))
	examples := []example{
		{command("close-window"), clean, "ordinary"},
		{command("close-window"), edited, "discard"},
		{command("close-window"), on("frame", "", in("sketcher", "a")), "discard"},
		{command("destroy-window"), clean, "discard"},
		{command("kill-client"), on("frame", "", files), "discard"},
		{click, on("window decoration", "Close", files), "discard"},
		{rightClick, on("window decoration", "Close", files), "discard"},
		{click, on("window decoration", "Maximize"), "ordinary"},
	}
	for _, verb := range []string{"focus-window", "move-window", "minimize", "arrange-window", "switch-desktop", "clipboard-set"} {
		examples = append(examples, example{command(verb), edited, "ordinary"})
	}
	check(t, examples)
}
