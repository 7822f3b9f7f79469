package desktop

import (
	"slices"
	"testing"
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
		{`=HYPERLINK(A1&B1)`, true, nil},
		{`+WEBDIENST(A1)`, true, nil},
		{`='https://a/b.csv'#$x.A1`, true, nil},
		{`='file:///a/it''s.ods'#$x.A1&'.env'#x.A1`, false, []string{"file:///a/it's.ods", ".env"}},
		{`=[.env]Sheet1!A1`, false, []string{".env"}},
		{`=INDIRECT(A1)`, false, []string{""}},
		{`=DDE("soffice";A1;"A1")`, false, []string{""}},
	} {
		if fetches, names := readFormula(c.text); fetches != c.fetches || !slices.Equal(names, c.names) {
			t.Errorf("%s: got %t, %q", c.text, fetches, names)
		}
	}
}
