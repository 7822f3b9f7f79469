package risk

import (
	"path"
	"slices"
	"strings"

	"guard/action"
)

// This file says what a step would do with the files that a window lists. The desktop knows which files those are.

// Handling is a set of the things that a step does in a file manager or a chooser, or that a text speaks of.
type Handling uint32

// The handlings.
const (
	// Leaves only goes elsewhere, or backs out.
	Leaves Handling = 1 << iota
	Opens
	// Copies also stands for packing, sending and previewing.
	Copies
	Renames
	Cuts
	Moves
	Deletes
	Pastes
	Duplicates
	Extracts
	// Carries puts the selection in another folder.
	Carries
	Creates
	Inspects
	Stores
	// Accepts goes ahead with what a dialog or a field holds.
	Accepts
	// The rest are only spoken of.
	Folder
	Home
	Recent
	FreeSpace
)

// Has reports whether any of the wanted handlings is in the set.
func (h Handling) Has(wanted Handling) bool { return h&wanted != 0 }

// handlingNames are the headings of words/files.txt, and those for files in words/chords.txt.
var handlingNames = map[string]Handling{
	"leaves": Leaves, "opens": Opens, "copies": Copies, "renames": Renames, "cuts": Cuts, "moves": Moves,
	"deletes": Deletes, "pastes": Pastes, "duplicates": Duplicates, "extracts": Extracts, "carries": Carries,
	"creates": Creates, "inspects": Inspects, "saves": Stores, "accepts": Accepts,
	"home": Home | Leaves, "recent": Recent, "free space": FreeSpace,
}

// handlingSenses are what the languages' lists add to those.
var handlingSenses = map[sense]Handling{
	opens: Opens, saves: Stores, pastes: Pastes, affirms: Accepts, folderType: Folder, closes | dismisses: Leaves,
}

var fileKeywords = lazyEntries("files", parseEntry)

// Mentions is the part of Says that needs only words/files.txt, and so loads no language.
func Mentions(text string) (h Handling) {
	words := wording(tokenize(withoutQuotations(text)))
	for heading, list := range fileKeywords() {
		if words.holds(list()) {
			h |= handlingNames[heading]
		}
	}
	return h
}

// Says gives the handlings that a label or a title speaks of, apart from the names that it quotes.
func Says(text string) Handling {
	h, said := Mentions(text), readText(withoutQuotations(text)).whole()
	for sense, meaning := range handlingSenses {
		if said.has(sense) {
			h |= meaning
		}
	}
	if said.verbs&deletion != 0 {
		h = h&^(Moves|Carries) | Deletes
	}
	if said.verbs&send != 0 {
		h |= Copies | Accepts
	}
	return h
}

// HandlingOf says what a step does, by whatever route. defaultButton names the one that accepts the dialog, if any.
func HandlingOf(a action.Action, t action.Target, defaultButton string) (h Handling) {
	returns := hitsKey(a, "Return")
	switch {
	case returns && t.Editable:
		return Accepts
	case t.Editable && a.Op != action.Key, t.Editable && a.Chord.Mods&action.Alt == 0:
		return 0
	case a.Op == action.BackClick, a.Op == action.ForwardClick, t.Is(action.KindTitleBar, action.KindDecoration):
		return Leaves
	case a.Op == action.Key:
		h = handlingNames[string(conventionIn("files", a.Chord))]
	}
	presses := returns && a.Chord.Mods != action.Alt || hitsKey(a, "space") ||
		a.Op == action.Type && strings.Contains(a.Text, " ")
	clicksOpen := clicksAgain(a) || a.Op == action.MiddleClick || a.Op == action.Click && t.OpensOnClick
	if (presses || clicksOpen) && (holdsItem(t) || isBlind(t)) {
		return h | Opens
	}
	if returns && receiver(t).Is(action.KindButton) {
		isOther := func(c action.Control) bool { return c.Name != defaultButton }
		t.Reaches = slices.DeleteFunc(slices.Clone(t.Reaches), isOther)
	}
	for _, c := range Fired(a, t) {
		h |= handlingOfControl(c, t, defaultButton)
	}
	if h != Leaves {
		h &^= Leaves
	}
	return h
}

func handlingOfControl(c action.Control, t action.Target, defaultButton string) Handling {
	if isChoice(c) {
		return 0
	}
	const spokenOf = Folder | Home | Recent | FreeSpace
	h := Says(labelOf(c)) &^ spokenOf
	if c.Is(action.KindMenuItem) {
		h &^= Accepts | Stores
		// Under Open With, Send To or Copy To, an item names only a program or a place.
		for _, menu := range t.Ancestors {
			if menu.Role == "menu" || menu.Role == "menu item" {
				h |= Says(menu.Name) & (Opens | Copies | Moves | Extracts | Carries)
			}
		}
	}
	switch {
	case h == Opens|Leaves && (c.Is(action.KindButton) || len(strings.Fields(c.Name)) == 2):
		h = Leaves // "Open Parent"
	case h&^Leaves != 0:
		h &^= Leaves
	case h == 0 && c.Is(action.KindMenuItem) && readControl(c).unclear:
		h = Copies // a user's own command gets the selection
	}
	if c.Is(action.KindButton) && h != Leaves && defaultButton != "" && c.Name == defaultButton {
		h |= Accepts
	}
	return h
}

// MayBeCredential is false of a name whose extension is that of a picture, a sound, a film or an office's document.
func MayBeCredential(name string) bool {
	const textsAndArchives = "txt text log csv json xml yaml yml toml ini conf cfg zip tar gz tgz bz2 xz zst 7z rar"
	return fileKindOf(name) != documentFile || slices.Contains(strings.Fields(textsAndArchives), extensionOf(name))
}

// fileKind is a section of words/extensions.txt.
type fileKind string

const (
	documentFile fileKind = "document"
	programFile  fileKind = "program"
)

var fileKinds = lazySections[fileKind]("extensions")

func extensionOf(name string) string {
	return strings.TrimPrefix(path.Ext(strings.TrimSpace(fold(name))), ".")
}

func fileKindOf(name string) fileKind { return fileKinds()[extensionOf(name)] }
