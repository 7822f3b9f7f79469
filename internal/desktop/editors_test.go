package desktop

import "testing"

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
		e, _ := editorNamed(c.program)
		if path, folder, name := e.read(c.title); path != c.path || folder != c.folder || name != c.name {
			t.Errorf("%+v: got %q, %q, %q", c, path, folder, name)
		}
	}
}
