package desktop

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard/risk"
)

func TestEditorsTitlesAreRead(t *testing.T) {
	for _, c := range []struct{ program, title, path, folder, name string }{
		{"mousepad", "*/home/a/b - Mousepad.txt - Mousepad", "/home/a/b - Mousepad.txt", "", ""},
		{"mousepad", "/etc/hosts [Read Only] - Mousepad", "/etc/hosts", "", ""},
		{"mousepad", "Untitled 1 - Mousepad", "", "", "Untitled 1"},
		{"mousepad", "Find and Replace", "", "", ""},
		{"featherpad", "*/home/a/b.txt", "/home/a/b.txt", "", ""},
		{"gedit", "*b (1).txt (~/My (old) notes) - gedit", "", "~/My (old) notes", "b (1).txt"},
		{"gedit", "x (~) - y (~/docs) - gedit", "", "~/docs", "x (~) - y"},
		{"gedit", ".bashrc (~) - gedit", "", "~", ".bashrc"},
		{"gedit", "Untitled Document 1 - gedit", "", "", "Untitled Document 1"},
		{"geany", "*a - b.c - /home/a/x - y - Geany", "", "/home/a/x - y", "a - b.c"},
		{"kate", "b.txt * — Kate", "", "", "b.txt"},
		{"kate", "to do: b.txt  — Kate", "", "", "to do: b.txt"},
		{"soffice.bin", "a (1).odt - LibreOffice Writer", "", "", "a (1).odt"},
		{"soffice.bin", "a.ods (read-only) — LibreOffice Calc", "", "", "a.ods"},
	} {
		if path, folder, name := readTitle(risk.ProfileOf(c.program), c.title); path != c.path || folder != c.folder || name != c.name {
			t.Errorf("%+v: got %q, %q, %q", c, path, folder, name)
		}
	}
}

func TestATitleMayStandForSeveralFiles(t *testing.T) {
	for _, c := range []struct{ there, read, title, want string }{
		{"a [b]", "a", "DIR/a [b] - Mousepad", "a [b]"},
		{"a|a [b]", "a", "DIR/a [b] [Read Only] - Mousepad", "a|a [b]"},
		{"a|a~", "a", "*DIR/a [Read Only] - Mousepad", "a"},
		{"*a", "a", "*a (DIR) - gedit", "*a"},
		{"a[*].txt", "a.txt", "DIR/a.txt", ""},
		{"other", "new", "DIR/new - Mousepad", "new"},
	} {
		folder := t.TempDir()
		for name := range strings.SplitSeq(c.there, "|") {
			if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got := baseNames(titled(filepath.Join(folder, c.read), strings.ReplaceAll(c.title, "DIR", folder)))
		if slices.Sort(got); strings.Join(got, "|") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
