package risk

import (
	"slices"
	"strings"
	"sync"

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

var handlingNames = map[string]Handling{
	"leaves": Leaves, "opens": Opens, "copies": Copies, "renames": Renames, "cuts": Cuts, "moves": Moves, "deletes": Deletes, "pastes": Pastes,
	"duplicates": Duplicates, "extracts": Extracts, "carries": Carries, "creates": Creates, "inspects": Inspects, "saves": Stores, "accepts": Accepts,
	"home": Home, "recent": Recent, "free space": FreeSpace,
}

// filingWords has the chords of words/filing.txt, and its phrases as spaced gives them.
var filingWords = sync.OnceValues(func() (chords, phrases map[string]Handling) {
	chords, phrases = map[string]Handling{}, map[string]Handling{}
	for section, entry := range entries("filing") {
		section, isChord := strings.CutPrefix(section, "chord: ")
		for name := range strings.SplitSeq(section, ", ") {
			if isChord {
				chords[entry] |= handlingNames[name]
			} else {
				phrases[spaced(entry)] |= handlingNames[name]
			}
		}
	}
	return chords, phrases
})

func spaced(text string) string { return " " + strings.Join(tokenize(text), " ") + " " }

// Mentions is the part of Says that needs only words/filing.txt, and so loads no language.
func Mentions(text string) (h Handling) {
	_, phrases := filingWords()
	words := spaced(withoutQuotations(text))
	for phrase, meaning := range phrases {
		if strings.Contains(words, phrase) {
			h |= meaning
		}
	}
	return h
}

// Says gives the handlings that a label or a title speaks of, apart from the names that it quotes.
func Says(text string) Handling {
	h, said := Mentions(text), readText(withoutQuotations(text)).whole()
	for sense, meaning := range map[sense]Handling{opens: Opens, saves: Stores, pastes: Pastes, affirms: Accepts, folderType: Folder, closes | dismisses: Leaves} {
		if said.senses.has(sense) {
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
	hit := receiver(t)
	returns := a.Op == action.Key && a.Chord.Key == "Return"
	switch {
	case returns && t.Editable:
		return Accepts
	case t.Editable && a.Op != action.Key, t.Editable && a.Chord.Mods&action.Alt == 0:
		return 0
	case a.Op == action.BackClick, a.Op == action.ForwardClick, kindOf(t.Control) == action.KindTitleBar, kindOf(t.Control) == action.KindDecoration:
		return Leaves
	case a.Op == action.Key:
		chords, _ := filingWords()
		h = chords[a.Chord.String()]
	}
	presses := returns && a.Chord.Mods != action.Alt || a.Op == action.Key && a.Chord.Key == "space" || a.Op == action.Type && strings.Contains(a.Text, " ")
	clicksOpen := a.Op == action.DoubleClick || a.Op == action.TripleClick || a.Op == action.MiddleClick || a.Op == action.Click && t.OpensOnClick
	if (presses || clicksOpen) && (holdsItem(t) || isBlind(t)) {
		return h | Opens
	}
	if returns && kindOf(hit.Control) == action.KindButton {
		t.Reaches = slices.DeleteFunc(slices.Clone(t.Reaches), func(c action.Control) bool { return c.Name != defaultButton })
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
	if kindOf(c) == action.KindOption || c.Role == "check menu item" || c.Role == "radio menu item" {
		return 0
	}
	const spokenOf = Folder | Home | Recent | FreeSpace
	h := Says(labelOf(c)) &^ spokenOf
	if kindOf(c) == action.KindMenuItem {
		h &^= Accepts | Stores
		// Under Open With, Send To or Copy To, an item names only a program or a place.
		for _, menu := range t.Ancestors {
			if menu.Role == "menu" || menu.Role == "menu item" {
				h |= Says(menu.Name) & (Opens | Copies | Moves | Extracts | Carries)
			}
		}
	}
	switch {
	case h == Opens|Leaves && (kindOf(c) == action.KindButton || len(strings.Fields(c.Name)) == 2):
		h = Leaves // "Open Parent"
	case h&^Leaves != 0:
		h &^= Leaves
	case h == 0 && kindOf(c) == action.KindMenuItem && readLabel(labelOf(c)).unclear:
		h = Copies // a user's own command gets the selection
	}
	if kindOf(c) == action.KindButton && h != Leaves && defaultButton != "" && c.Name == defaultButton {
		h |= Accepts
	}
	return h
}

// IsFileManager reports whether a program is a file manager.
func IsFileManager(program string) bool { return appKindOf(action.Target{App: program}) == fileManager }

// ExtractsOnOpening reports whether a file manager unpacks an archive that is opened in it.
func ExtractsOnOpening(program string) bool {
	return extractors()[programName(action.Target{App: program})] == "program: extracts on opening"
}

var extractors = sync.OnceValue(func() map[string]string { return sectionsByEntry[string]("filing") })

// MayBeCredential is false of a name whose extension is that of a picture, a sound, a film or an office's document.
func MayBeCredential(name string) bool {
	return fileKindOf(name) != documentFile || slices.Contains(strings.Fields("txt text log csv json xml yaml yml toml ini conf cfg zip tar gz tgz bz2 xz zst 7z rar"), extensionOf(name))
}
