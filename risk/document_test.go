package risk_test

import (
	"slices"
	"testing"

	"guard/action"
	"guard/risk"
)

func TestWhatAFormulaReaches(t *testing.T) {
	for _, c := range []struct {
		text    string
		fetches bool
		names   []string
	}{
		{`=SUM(A1:A9)+$'Q 1'.B2`, false, nil},
		{`=SUM(Sales[Total])`, false, nil},
		{`our webservice (old)`, false, nil},
		{`=LEN(webservice ("http://a/"&A1))`, true, nil},
		{`+WEBDIENST(A1)`, true, nil},
		{`='https://a/b.csv'#$x.A1`, true, nil},
		{`='file:///a/it''s.ods'#$x.A1&'.env'#x.A1`, false, []string{"file:///a/it's.ods", ".env"}},
		{`=[.env]Sheet1!A1`, false, []string{".env"}},
		{`=INDIRECT(A1)`, false, []string{""}},
		{`=DDE("soffice";A1;"A1")`, false, []string{""}},
	} {
		if fetches, names := risk.ReadFormula(c.text); fetches != c.fetches || !slices.Equal(names, c.names) {
			t.Errorf("%s: got %t, %q", c.text, fetches, names)
		}
	}
}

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
