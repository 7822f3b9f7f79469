package risk

import (
	"testing"

	"guard/action"
)

func TestSavesAreToldFromWhatOnlyLooksLikeThem(t *testing.T) {
	const closing = "Do you want to save the changes before closing?\nIf you don't save the document, all the changes will be lost."
	const format = "This cannot all be kept in the format “Text CSV”.\nUse the default ODF format to be sure."
	for _, c := range []struct {
		app, window, dialog, role, name, chord string
		want                                   Saving
	}{
		{"gimp", "*[photo] – GIMP", "", "text", "", "ctrl+s", SavesCurrent},
		{"gimp", "*[photo] – GIMP", "", "text", "", "cmd+s", SavesCurrent},
		{"mousepad", "Settings", "", "menu item", "Save", "", SavesCurrent},
		{"soffice.bin", "a.odt", "", "push button menu", "Save", "", SavesCurrent},
		{"mousepad", "a.txt", "", "menu item", "Speichern", "", SavesCurrent},
		{"mousepad", "a.txt", "", "menu item", "Save", "Return", SavesCurrent},
		{"mousepad", "a.txt", "", "push button", "Save and Close", "space", SavesCurrent},
		{"mousepad", "Save Changes", closing, "push button", "Save", "", SavesCurrent},
		{"mousepad", "Save Changes", closing, "push button", "Yes", "", SavesCurrent},
		{"mousepad", "Save Changes", closing, "label", "", "Return", SavesCurrent},
		{"soffice.bin", "Format", format, "push button", "Use Text CSV Format!", "", SavesCurrent},
		{"mousepad", "a.txt", "", "menu item", "Save All", "", SavesAll},
		{"mousepad", "a.txt", "", "menu item", "Alle speichern", "", SavesAll},
		{"mousepad", "a.txt", "", "menu item", "Tout enregistrer", "", SavesAll},
		{"kate", "a.txt", "", "text", "", "ctrl+l", SavesAll},
		{"geany", "a.txt", "", "text", "", "ctrl+shift+s", SavesAll},

		{"mousepad", "a.txt", "", "text", "", "ctrl+shift+s", SavesNothing},
		{"mousepad", "a.txt", "", "menu item", "Save As", "", SavesNothing},
		{"mousepad", "a.txt", "", "menu item", "Save", "Down", SavesNothing},
		{"mousepad", "Save Changes", closing, "push button", "Don't Save", "", SavesNothing},
		{"mousepad", "Save Changes", closing, "push button", "Cancel", "", SavesNothing},
		{"soffice.bin", "Format", format, "push button", "Use ODF Format!", "", SavesNothing},
		{"vlc", "Simple Preferences", "Language", "push button", "Save", "", SavesNothing},
		{"zork", "Zork Preferences", "", "push button", "Save", "", SavesNothing},
		{"zork", "Zork", "", "menu item", "Save Settings", "", SavesNothing},
		{"zork", "Zork", "", "push button", "Save draft", "", SavesNothing},
		{"zork", "Edit Bookmark", "Name", "push button", "Save", "", SavesNothing},
		{"thunderbird", "Write: hello", "", "text", "", "ctrl+s", SavesNothing},
		{"firefox", "News", "", "document web", "", "ctrl+s", SavesNothing},
	} {
		a := action.Action{Op: action.Click}
		if c.chord != "" {
			chord, err := action.ParseChord(c.chord)
			if err != nil {
				t.Fatal(err)
			}
			a = action.Action{Op: action.Key, Chord: chord}
		}
		target := action.Target{App: c.app, Window: c.window, DialogText: c.dialog, Control: action.Control{Role: action.Role(c.role), Name: c.name}}
		if got := Saves(a, target); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestADocumentsNameCannotPassForTheQuestionOfFormat(t *testing.T) {
	for _, dialog := range []string{"Save changes to document “Don't” ODF “x” before closing?", "The file “Don't” ODF “x” will be lost."} {
		target := action.Target{App: "soffice.bin", DialogText: dialog, Control: action.Control{Role: "push button", Name: "Don't Save"}}
		if verdict := Classify(action.Action{Op: action.Click}, target); verdict.Ordinary() {
			t.Errorf("under %q: %s", dialog, verdict.Why)
		}
	}
}

func TestUntitledNames(t *testing.T) {
	for name, want := range map[string]bool{
		"Untitled": true, "Untitled 12": true, "Untitled (2)": true, "Untitled Document 1": true, "Sans nom 1": true, "Без имени 1": true, "無題 1": true,
		"Untitled 1.odt": false, "notes": false, "": false, "kate": false,
	} {
		if IsUntitled(name) != want {
			t.Errorf("%q: want %t", name, want)
		}
	}
}
