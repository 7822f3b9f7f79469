package risk_test

import (
	"testing"

	"guard/action"
)

func command(verb string) action.Action { return action.Action{Op: action.Command, Verb: verb} }

func TestCommands(t *testing.T) {
	var nothing action.Target
	check(t, []example{
		{command("clipboard-set"), nothing, "ordinary"},
		{command("focus-window"), nothing, "ordinary"},
		{command("session-start"), nothing, "ordinary"},
		{command("session-gc"), nothing, "delete"},
		{command("write-file"), on("file", "/tmp/a.png"), "overwrite"},
		{command("overwrite-clipboard"), nothing, "overwrite"},
		{command("close-app"), on("frame", "Inbox", in("Notes", "Inbox")), "discard"},
		{command("dismiss-all-notifications"), nothing, "discard"},
		{command("request-permissions"), nothing, "permission"},
		{command("notification-action"), on("push button", "Delete"), "delete unknown"},
		{command("notification-action"), on("push button", "Show"), "unknown"},
		{command("paste"), on("entry", "Title"), "unknown"},
		{command("paste"), on("terminal", ""), "execute"},
		{command("triple-click"), on("entry", "Title"), "ordinary"},
		{command("triple-click"), on("push button", "Delete"), "delete"},
		{command("triple-click"), on("entry", "Title", blind), "unknown"},
		{command("key-down"), on("entry", "Title"), "unknown"},
	})
}

func TestSetValue(t *testing.T) {
	set := func(text string) action.Action { return action.Action{Op: action.SetValue, Text: text} }
	check(t, []example{
		{set("a"), on("entry", "Title"), "ordinary"},
		{set("a\nb"), on("text", "Body"), "ordinary"},
		{set("a\nb"), on("entry", "Title"), "unknown"},
		{set("9"), on("slider", "Volume"), "unknown"},
		{set("ls"), on("terminal", ""), "execute"},
	})
}

func TestCommandDownOpens(t *testing.T) {
	check(t, []example{
		{key("cmd+Down"), on("table cell", "setup.sh", in("Finder", "Downloads")), "execute"},
		{key("cmd+Down"), on("text", "Body"), "ordinary"},
	})
}

func TestRemovingByAPatternIsADeletion(t *testing.T) {
	system := action.Target{Installed: true}
	shell := func(text string) action.Action { return action.Action{Op: action.Shell, Text: text} }
	check(t, []example{
		{shell("rm *.bak"), system, "delete unknown"},
		{shell("rm $x"), system, "execute delete unknown"},
		{shell("rm *.bak; tar *"), system, "execute delete unknown"},
		{shell("./rm *.bak"), action.Target{}, "execute delete unknown"},
	})
}
