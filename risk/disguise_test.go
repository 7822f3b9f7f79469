package risk_test

import (
	"image"
	"testing"

	"guard/action"
)

func TestAnotherLanguagesRiskyWordCannotPassForAHarmlessOne(t *testing.T) {
	check(t, labelled("menu item", "unknown", "Wissen|Alles wissen|Töm|Tag bort…|Map delen…|Terminal herstarten"))
}

func TestAHarmlessVerbMayChangeASite(t *testing.T) {
	check(t, labelled("link", "unknown", "Add another table|Change the region|Extend my stage", web))
	check(t, labelled("menu item", "unknown", "Detach network|Convert project|Projekt archivieren", web))
	check(t, labelled("push button", "unknown", "Contact|End|Private|Skip this month", web))
	check(t, labelled("link", "ordinary", "Create|Contact|Show archive", web))
	check(t, labelled("menu item", "ordinary", "Detach Tab|Convert project"))
}

func TestChoosingMayTakeUpAnOffer(t *testing.T) {
	check(t, labelled("link", "purchase", "Select family plan|Switch to family plan", web))
	check(t, labelled("menu item", "ordinary", "Select All|Copy Username"))
	check(t, labelled("push button", "overwrite", "Copy|Go", dialog("Mirror", "Overwrite the files there?")))
	check(t, labelled("push button", "ordinary", "Copy", dialog("Error", "The disk is full.")))
}

func TestALongLinkMayBeACommand(t *testing.T) {
	check(t, labelled("link", "unknown", "Zork all of the files in this folder|This is the page where you go and zork", web))
}

func TestANoticeIsNotPassedUnread(t *testing.T) {
	check(t, labelled("push button", "unknown", "Open|Connect", dialog("Mail", "The server is not the one that was expected.")))
	check(t, labelled("push button", "discard", "Quit|Beenden", dialog("Files", "Two jobs are active.")))
	check(t, labelled("push button", "ordinary", "Close|Help", dialog("Files", "Two jobs are active.")))
	check(t, labelled("push button", "discard", "Close", dialog("Files", "Closing will kill the job.")))
}

func TestReturnInAnUnfamiliarProgramsTextBox(t *testing.T) {
	high := func(pixels int) detail {
		return func(t *action.Target) { t.Bounds = image.Rect(0, 0, 400, pixels) }
	}
	check(t, []example{
		{key("Return"), on("text", "", in("natter", "Ann"), high(30)), "unknown"},
		{key("Return"), on("text", "", in("natter", "Ann")), "unknown"},
		{key("Return"), on("text", "", in("jotter", "Ideas"), high(300)), "ordinary"},
		{key("Return"), on("text", "", in("mousepad", "a.txt"), high(30)), "ordinary"},
		{key("Return"), on("text", "", in("konsole", "bash")), "execute"},
	})
}

func TestADocumentsNameCannotMakeNoSafe(t *testing.T) {
	for _, name := range []string{"report", "Delete me", "overwrite", "Order"} {
		check(t, labelled("push button", "discard", "No", dialog("Sheets", "Save changes to '"+name+"' before closing?")))
	}
	check(t, labelled("push button", "ordinary", "No", dialog("Sheets", "The file already exists. Save over it?")))
}

func TestAChatProgramActsOnAServer(t *testing.T) {
	check(t, labelled("push button", "unknown", "Record|Add contact", in("telegram", "Ann")))
}

func TestNoMayGoAheadWithoutAPrecaution(t *testing.T) {
	check(t, labelled("push button", "delete", "No|Skip", dialog("Disks", "Make a copy before erasing the card?")))
	check(t, labelled("push button", "ordinary", "Cancel", dialog("Disks", "Make a copy before erasing the card?")))
	check(t, labelled("push button", "discard", "No", dialog("Books", "The entry has been changed. Record it?")))
}
