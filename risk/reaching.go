package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// This file covers the ways in which an editor or a sheet reaches beyond its own document.

var (
	// The functions' names are those of the eight languages.
	fetchingCall = lazyRegexp(`(?i)(WEBSERVICE|WEBDIENST|SERVICE\.?WEB|SERVICIO\.?WEB|SERVIÇO\.?WEB|ВЕБСЛУЖБА)\s*\(`)
	computedLink = lazyRegexp(`(?i)(\bDDE|INDIRE(CTO?|KT|TO)|ДВССЫЛ)\s*\(`)
	linkedFile   = lazyRegexp(`'((?:[^']|'')+)'#|\[([^\[\]]+)\][^\[\]!]*!`)
)

// ReadFormula says whether a text, as a formula, fetches an address, and names the files that it reads. An empty name is one that it computes.
func ReadFormula(text string) (fetches bool, names []string) {
	if !strings.ContainsAny(text, "=+-") {
		return false, nil
	}
	return ReadExpression(text)
}

// ReadExpression is ReadFormula for a dialog's field, where a formula needs no sign before it.
func ReadExpression(text string) (fetches bool, names []string) {
	fetches = fetchingCall().MatchString(text)
	if computedLink().MatchString(text) {
		names = append(names, "")
	}
	for _, link := range linkedFile().FindAllStringSubmatch(text, -1) {
		name := strings.ReplaceAll(link[1]+link[2], "''", "'")
		if scheme, _, isAddress := strings.Cut(name, ":/"); isAddress && !strings.EqualFold(scheme, "file") {
			fetches = true
		} else {
			names = append(names, name)
		}
	}
	return fetches, names
}

// MayEnterCell is false of the steps that leave a cell in edit, or abandon it.
func MayEnterCell(a action.Action, t action.Target) bool {
	edits := a.Op == action.Type && !strings.ContainsAny(a.Text, "\t\n") || a.Op == action.Key && a.Chord.Types() || pressesOne(a, "BackSpace Delete Escape")
	return a.Op != action.Move && (!edits || !t.Editable)
}

// IsEditor reports whether a program is a text editor.
func IsEditor(program string) bool { return appKindOf(action.Target{App: program}) == editor }

// OpensSelectedText is true of an editor's command that takes a file's name from the text.
func OpensSelectedText(a action.Action, t action.Target) bool {
	return slices.ContainsFunc(Fired(a, t), func(c action.Control) bool {
		return wordingOf(labelOf(c)).has(selectionWords) && Says(labelOf(c)).Has(Opens)
	})
}

// TurnsTab is true of a step that may bring another of an editor's tabs to the front.
func TurnsTab(a action.Action, t action.Target) bool {
	onTabs := t.Role == "page tab" || t.Role == "page tab list"
	return onTabs && a.Op != action.Move ||
		pressesOne(a, "ctrl+Tab ctrl+shift+Tab ctrl+Page_Up ctrl+Page_Down ctrl+alt+Page_Up ctrl+alt+Page_Down alt+Left alt+Right ctrl+w ctrl+F4 "+
			"alt+1 alt+2 alt+3 alt+4 alt+5 alt+6 alt+7 alt+8 alt+9")
}

// MaySearch is true of a step that may start a search: Return in a field of one line, or a button that says so.
func MaySearch(a action.Action, t action.Target) bool {
	return pressesOne(a, "Return") && t.Editable && !t.Multiline ||
		slices.ContainsFunc(Fired(a, t), func(c action.Control) bool {
			return kindOf(c) == action.KindButton && purposeOf(labelOf(c)).has(searchField)
		})
}
