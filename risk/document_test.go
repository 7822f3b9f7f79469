package risk_test

import (
	"testing"

	"guard/action"
)

func TestWhatLetsADocumentChangeUnseenAsks(t *testing.T) {
	pluma, calc := in("pluma", "Preferences"), in("soffice.bin", "a.ods - LibreOffice Calc")
	for label, asks := range map[string]bool{
		"Autosave files every": true, "Save changes to opened files every:": true, "Auto save on focus out": true,
		"Automatically save the document too": true, "Dateien automatisch speichern alle": true, "Автосохранение": true,
		"Create a backup copy of files before saving": false, "Enable automatic indentation": false, "Save window position": false,
	} {
		expectClass(t, action.Overwrite, asks, click, on("check box", label, pluma))
	}
	expectClass(t, action.Unknown, true, key("ctrl+shift+Page_Down"), on("table", "Sheet A", calc))
	expectClass(t, action.Unknown, true, click, on("menu item", "Select All Sheets", calc))
	expectClass(t, action.Unknown, false, key("ctrl+Page_Down"), on("table", "Sheet A", calc))
}
