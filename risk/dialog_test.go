package risk_test

import "testing"

func TestButtonsTakeTheirDialogsClass(t *testing.T) {
	var (
		erase    = dialog("Notes", "Erase 3 notes? This cannot be undone.")
		closing  = dialog("Sketch", "Save changes before closing? If you don't, your work will be lost.")
		conflict = dialog("Sketch", "The drawing was changed on disk. Save it?")
		foreign  = dialog("Kysymys", "Poistetaanko tiedostot pysyvästi?")
		malware  = dialog("Downloads", "This file may harm your computer.")
	)
	check(t, []example{
		{click, on("push button", "OK", erase), "delete"},
		{click, on("push button", "Move", erase), "delete"},
		{click, on("push button", "Zork", erase), "delete unknown"},
		{click, on("push button", "Cancel", erase), "ordinary"},
		{click, on("push button", "No", erase), "ordinary"},
		{click, on("push button", "Help", erase), "ordinary"},
		{click, on("push button", "Save", closing), "ordinary"},
		{click, on("push button", "Yes", closing), "ordinary"},
		{click, on("push button", "Continue", closing), "discard"},
		{click, on("push button", "Reload", closing), "discard"},
		{click, on("push button", "Restore", closing), "discard"},
		{click, on("push button", "OK", dialog("Information", "The drawing will be closed.")), "warning"},
		{click, on("push button", "No", closing), "discard"},
		{click, on("push button", "Close", closing), "discard"},
		{click, on("push button", "Save", conflict), "overwrite"},
		{click, on("push button", "OK", foreign), "unknown"},
		{click, on("push button", "No", foreign), "unknown"},
		{click, on("push button", "Open", foreign), "unknown"},
		{click, on("push button", "Cancel", foreign), "ordinary"},
		{click, on("push button", "Keep", malware), "warning"},
		{click, on("push button", "Cancel", dialog("Account", "Cancel your subscription?")), "delete"},
		{click, on("push button", "Continue", dialog("Store", "Your card will be charged.")), "purchase"},
		{click, on("push button", "Remove", dialog("Store", "Remove the seat? You will be charged a fee.")), "purchase delete"},
		{click, on("push button", "OK", dialog("Maps", "Maps would like to access your location.")), "permission"},
		{click, on("push button", "OK", dialog("Question", "Reticulate the splines?")), "unknown"},
		{click, on("push button", "OK", dialog("Information", "Tiedostot poistetaan nyt.")), "unknown"},
		{click, on("push button", "OK", dialog("Rename", "Rename and obliviate?")), "unknown"},
		{click, on("push button", "Reload", dialog("Sketch", "Reload the drawing?")), "discard"},
		{click, on("push button", "Flip", dialog("Sketch", "Flip every layer?")), "unknown"},
		{click, on("push button", "OK", dialog("Mail", "Send it with an empty subject?")), "send"},
		{click, on("push button", "OK"), "unknown"},
		{click, on("push button", "Create", dialog("Create New Folder", "Enter the name:")), "ordinary"},
		{click, on("push button", "Rename", dialog(`Rename "Delete me"`, "Enter the new name:")), "ordinary"},
		{click, on("push button", "OK", dialog("Information", "The search has finished.")), "ordinary"},
		{click, on("push button", "Save", dialog("Save As", "Name: Home Desktop Trash")), "ordinary"},
		{click, on("push button", "OK", dialog("Rename", `Renaming "a" "" will erase ""b".`)), "delete"},
		{click, on("push button", "Create", web), "unknown"},
		{click, on("push button", "Save", web), "unknown"},
		{click, on("push button", "Continue", web, in("chromium", "Checkout")), "purchase"},
	})
}

func TestClosingIsOrdinaryOnlyWithNothingUnsaved(t *testing.T) {
	check(t, []example{
		{click, on("menu item", "Close Tab", files), "ordinary"},
		{click, on("menu item", "Quit", in("featherpad", "todo.txt")), "ordinary"},
		{click, on("menu item", "Quit", in("featherpad", "*todo.txt")), "discard"},
		{click, on("menu item", "Reload", in("featherpad", "*todo.txt")), "discard"},
		{click, on("menu item", "Quit", in("featherpad", "")), "discard"},
		{click, on("menu item", "Quit", in("sketcher", "todo")), "discard"},
		{key("ctrl+w"), on("text", "", in("gedit", "todo.txt")), "ordinary"},
		{key("F4+Alt_L"), on("text", "", in("gedit", "*todo.txt")), "discard"},
		{key("cmd+w"), on("text", "", in("TextEdit", "todo — Edited")), "discard"},
	})
}

func TestANegatedCommandIsThePlainNo(t *testing.T) {
	check(t, []example{
		{click, on("push button", "Do Not Shred", dialog("Notes", "Shred the note?")), "ordinary"},
		{click, on("push button", "Do Not Shred", dialog("Notes", "Publish the note?")), "delete"},
		{click, on("push button", "Do Not Shred", dialog("Notes", "Shred the draft before you publish?")), "delete publish"},
		{click, on("push button", "Do Not Shred and Send", dialog("Notes", "Shred and send the note?")), "delete send"},
		{click, on("push button", "Do Not Recover", dialog("Notes", "Recover the note?")), "discard"},
		{click, on("push button", "Do Not Shred"), "delete"},
	})
}

func TestEditGoesBackFromSendingOrBuying(t *testing.T) {
	check(t, []example{
		{click, on("push button", "Edit Subject", dialog("Mail", "Send it with an empty subject?")), "ordinary"},
		{click, on("push button", "Edit", dialog("Mail", "Edit the message and send it again?")), "send"},
		{click, on("push button", "Edit", dialog("Notes", "The older text will be erased. Go on?")), "delete"},
	})
}

func TestRecoveringAfterACrashIsOrdinary(t *testing.T) {
	check(t, []example{
		{click, on("push button", "Restore", dialog("Sketch", "The drawing was open when it crashed. Restore it?")), "ordinary"},
		{click, on("push button", "No", dialog("Sketch", "The drawing was open when it crashed. Restore it?")), "discard"},
		{click, on("push button", "Restore", dialog("Sketch", "It crashed. Restore the drawing? The file will be replaced.")), "overwrite"},
		{click, on("push button", "Restore", dialog("Sketch", "Restore the drawing?")), "overwrite"},
	})
}

func TestANegatedCommandMayStillHaveARisk(t *testing.T) {
	for text, label := range map[string]string{
		"Encrypt this message?":                              "Don't Encrypt",
		"Commit the pending changes?":                        "Don't Commit",
		"Require a password?":                                "Don't Require",
		"Zork the file?":                                     "Don't Zork",
		"The meeting will be deleted. Notify the attendees?": "Don't Notify",
		"Sicherung erstellen?":                               "Nicht erstellen",
		"是否加密邮件？":                                            "不加密",
	} {
		checkAsks(t, "push button", label, dialog("", text))
	}
}

func TestEditMayConfirmAChange(t *testing.T) {
	checkAsks(t, "push button", "Edit|Edit booking", dialog("", "This change costs $25. Your card will be charged."))
	checkAsks(t, "push button", "Edit this event|Edit all", dialog("", "An update will be sent to all guests."))
	checkAsks(t, "push button", "Modifier le vol", dialog("", "Votre carte sera débitée de 30 €. Continuer ?"))
}

func TestOnlyWorkIsRecoveredUnasked(t *testing.T) {
	for text, labels := range map[string]string{
		"The system crashed. Restore the system to an earlier point?":    "Yes|Restore",
		"The file did not close properly. Restore it from the backup?":   "Yes|Restore",
		"Restore the settings from the previous session?":                "Yes|Restore",
		"It crashed. Do you want to stop the restore of your documents?": "Yes",
		"Произошёл сбой. Восстановить систему?":                          "Да|Восстановить",
		"系统崩溃。是否恢复系统？":                                                   "是|恢复",
	} {
		checkAsks(t, "push button", labels, dialog("", text))
	}
}

func TestAQuestionAboutCopyingIsNotHarmless(t *testing.T) {
	checkAsks(t, "push button", "Yes|Copy", dialog("", "Copy the image to the USB drive?"))
	checkAsks(t, "push button", "Oui", dialog("", "Copier les fichiers vers le serveur ?"))
	checkAsks(t, "push button", "Sí", dialog("", "¿Desea ordenar este artículo?"))
}

func TestNoBacksOutOfALossThatIsOnlyConfirmed(t *testing.T) {
	losing := dialog("Notes", "You will lose these notes. Are you sure you want to do this?")
	check(t, []example{
		{click, on("push button", "No", losing), "ordinary"},
		{click, on("push button", "No, keep the notes", losing), "ordinary"},
		{click, on("push button", "Keep the notes", losing), "warning"},
		{click, on("push button", "No, keep the notes", dialog("Notes", "Save changes before closing?")), "discard"},
		{click, on("push button", "No, keep the file", dialog("Downloads", "This file may harm your computer. Delete it?")), "delete warning"},
		{click, on("push button", "No", dialog("Notes", "Your notes will be lost. Are you sure you want to export them?")), "discard"},
	})
}

func TestACaptionBeforeADateIsNoUnsavedWork(t *testing.T) {
	check(t, []example{
		{click, on("push button", "Close", dialog("notes Properties", "Name:\nnotes\nSize:\n4 bytes\nModified:\nMonday")), "ordinary"},
		{click, on("push button", "Close", dialog("Sketch", "Modified files:\nnotes")), "discard"},
		{click, on("push button", "Close", dialog("Sketch", "Unsaved:\nnotes")), "discard"},
		{click, on("push button", "Close", dialog("Sketch", "Name:\nSize:\nType:\nThe drawing has been modified")), "discard"},
	})
}
