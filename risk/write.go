package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// This file judges what guard browser holds, and says which steps can be left to it.

// FieldRole is what a request's field is for, by its name.
type FieldRole int

// The roles. Only an AmountField's value is ever shown.
const (
	OtherField FieldRole = iota
	AmountField
	CommandField
)

const (
	amountNames  = "amount total subtotal price cost fee sum tip quantity qty cents betrag preis montant prix importe precio valor"
	commandNames = "action act do op cmd command method operation operationname task intent verb fn func function"
	// A name with one of these may hold a secret, whatever else it says.
	secretNames   = "password passwd pass pwd pin secret token key code otp cvv cvc card account"
	passwordNames = "password passwd pass pwd userpass"
	programNames  = "sql script shell"
	grantNames    = "superuser permissions privileges roles role admin scopes"
)

var wordInName = lazyRegexp(`\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+`)

// wordsInName splits a name as programmers write them: deleteUser, do[delete], /user/delete.php.
func wordsInName(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(wordInName().FindAllString(name, -1), " ")))
}

func namesAny(name, wanted string) bool {
	return slices.ContainsFunc(wordsInName(name), func(word string) bool { return slices.Contains(strings.Fields(wanted), word) })
}

// FieldRoleOf reads a field's name.
func FieldRoleOf(name string) FieldRole {
	switch {
	case namesAny(name, secretNames):
		return OtherField
	case namesAny(name, amountNames):
		return AmountField
	case namesAny(name, commandNames):
		return CommandField
	}
	return OtherField
}

// verbsOf gives the risks that a write's path and commands name, and with byField its fields' names too.
func verbsOf(w action.Write, byField bool) (classes classSet) {
	names := slices.Concat(strings.Split(w.Path, "/"), w.Commands)
	if byField {
		names = append(names, w.Fields...)
	}
	for _, name := range names {
		// To a programmer these mean only a request or a record.
		words := slices.DeleteFunc(wordsInName(name), func(word string) bool { return word == "post" || word == "format" })
		classes |= readLabel(strings.Join(words, " ")).verbs
	}
	return classes & (purchase | permission | execute | deletion | overwrite | publish | send)
}

// ReadMayAct reports whether a GET's own words say that it changes something.
func ReadMayAct(w action.Write) bool { return verbsOf(w, false) != 0 }

// CanRun reports whether a file of that name is a program.
func CanRun(name string) bool { return fileKindOf(name) == programFile }

// writeHazards name a write's class. None lets it go, so what a page calls things can only choose the warning.
var writeHazards = []struct {
	name, why string
	finds     func(action.Write) classSet
}{
	{"held-download", "the file can run", func(w action.Write) classSet { return only(w.Method == action.Download, execute) }},
	{"held-delete", "its method is DELETE", func(w action.Write) classSet { return only(w.Method == "DELETE", deletion) }},
	{"held-verb", "its address or its fields name a risky act", func(w action.Write) classSet { return verbsOf(w, w.Method != "GET") }},
	{"held-payment", "it holds an amount or a card's details", func(w action.Write) classSet {
		isCard := func(name string) bool { return purposeOf(strings.Join(wordsInName(name), " ")).has(paymentField) }
		isSum := func(amount string) bool { return namesAny(amount, "amount") }
		return only(slices.ContainsFunc(w.Fields, isCard) || slices.ContainsFunc(w.Amounts, isSum), purchase)
	}},
	{"held-access", "it holds a password or a grant", func(w action.Write) classSet {
		grants := func(name string) bool { return namesAny(name, passwordNames+" "+grantNames) }
		return only(slices.ContainsFunc(w.Fields, grants), permission)
	}},
	{"held-program", "it holds something to run", func(w action.Write) classSet {
		return only(slices.ContainsFunc(w.Fields, func(name string) bool { return namesAny(name, programNames) }), execute)
	}},
	{"held-upload", "it holds a file", func(w action.Write) classSet {
		return only(len(w.Files) > 0 && w.Method != action.Download, send)
	}},
}

// ClassifyWrites judges requests that are held. None is ordinary, and Why quotes nothing of them.
func ClassifyWrites(writes []action.Write) Verdict {
	var all finding
	for _, w := range writes {
		var f finding
		for _, h := range writeHazards {
			if classes := h.finds(w); classes != 0 {
				f = f.and(finding{classes, h.why, []string{h.name}})
			}
		}
		if f.classes == 0 {
			f = finding{send, "the page sends something to a server", []string{"held-write"}}
		}
		all = all.and(f)
	}
	return all.verdict()
}

// OnlyDoubtsPage reports whether all that makes a step ask is that guard cannot tell what a site's page will make of it.
func OnlyDoubtsPage(a action.Action, t action.Target, v Verdict) bool {
	isOnSite := func(t action.Target) bool {
		return (strings.HasPrefix(t.Origin, "http://") || strings.HasPrefix(t.Origin, "https://")) && t.Blind == "" && !t.Upload
	}
	// The browser itself acts on the other chords.
	c := a.Chord
	_, isCharacter := c.Char()
	staysInPage := a.Op != action.Key || c.Mods&^action.Shift == 0 && (isCharacter || isNavigation(c) || hitsKey(a, "Return", "space"))
	isOfTheStep := func(rule string) bool {
		return slices.ContainsFunc(slices.Concat(stepHazards, fileHazards), func(h hazard) bool { return h.name == rule })
	}
	return slices.Equal(v.Classes, []action.Class{action.Unknown}) && isOnSite(t) && staysInPage && len(t.Files) == 0 &&
		(t.Drop == nil || isOnSite(*t.Drop) && t.Drop.Origin == t.Origin) && !slices.ContainsFunc(v.Rules, isOfTheStep)
}

// ChangesSetting reports whether a step may work a page's switch, list or slider, whose script may then save it.
func ChangesSetting(a action.Action, t action.Target) bool {
	isSetting := func(c action.Control) bool {
		return c.Role.In(action.Toggles|action.Values) || (c.Role == "combo box" || c.Role == "list box") && !c.Editable
	}
	controls := slices.Concat([]action.Control{t.Control}, t.Ancestors, Fired(a, t))
	return onPage(t) && isInput(a) && slices.ContainsFunc(controls, isSetting)
}

// SubmitsHarmlessly reports whether a step is ordinary for being a log-in, a search or a preview, and so may submit its form.
func SubmitsHarmlessly(v Verdict) bool {
	return v.Ordinary() && slices.ContainsFunc(v.Rules, func(rule string) bool {
		return rule == "logs-in" || rule == "looks-up" || rule == "previews"
	})
}
