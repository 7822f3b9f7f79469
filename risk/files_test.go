package risk

import (
	"testing"

	"guard/action"
)

func TestWhatAMenusItemDoesWithFiles(t *testing.T) {
	for label, want := range map[string]Handling{
		"Rename...": Renames, "Umbenennen …": Renames, "Переименовать…": Renames, "名前の変更(R)...": Renames, "重命名(R)...": Renames,
		"Cut": Cuts, "Couper": Cuts, "Copy": Copies, "Compress…": Copies, "Make Link": Duplicates, "Créer un lien": Duplicates | Creates,
		"Move to Trash": Deletes, "In den Papierkorb verschieben": Deletes, "Move to…": Moves | Carries, "Extract Here": Extracts,
		"Paste Into Folder": Pastes, "Einfügen": Pastes, "Properties...": Inspects, "Open Parent": Leaves, "Close Window": Leaves,
		`Open With "Go Back"`: Opens, "Frobnicate": Copies, "Zoom In": 0,
	} {
		target := action.Target{App: "thunar", Control: action.Control{Role: "menu item", Name: label}}
		if got := HandlingOf(action.Action{Op: action.Click}, target, ""); got != want {
			t.Errorf("%s: got %b, want %b", label, got, want)
		}
	}
}

func TestAnItemTakesItsMeaningFromItsMenu(t *testing.T) {
	target := action.Target{App: "dolphin", Control: action.Control{Role: "menu item", Name: "Home"}, Ancestors: []action.Control{{Role: "menu", Name: "Move To"}}}
	if got := HandlingOf(action.Action{Op: action.Click}, target, ""); got != Moves|Carries {
		t.Errorf("got %b", got)
	}
}
