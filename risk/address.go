package risk

import (
	"slices"
	"strings"

	"guard/action"
)

// This file says which addresses a step goes to, and what that may send or fetch.
// No reason quotes an address: any part of it may have been typed.

var addressHazards = []hazard{
	{"strange-site", whole, "the address may carry data to a site that the user has neither opened nor allowed",
		when(send, func(e *effect) bool { return len(Strangers(e.step, e.Target)) > 0 })},
	{"carrying-address", whole, "$detail", when(send, func(e *effect) bool {
		e.detail = addressRoute(e.step, e.Target)
		return e.detail != ""
	})},
	{"downloads-program", whole, "it may download a program, a script or a package", when(execute, func(e *effect) bool {
		saves := func(f action.File) bool { return e.Upload && f.Use == action.Saved && CanRun(f.Path) }
		return slices.ContainsFunc(e.Files, saves) ||
			slices.ContainsFunc(Destinations(e.step, e.Target), func(d Destination) bool { return d.Program != "" })
	})},
	{"downloaded-program", whole, "it may keep or open the download $detail, which can run", when(execute, func(e *effect) bool {
		name := downloadAt(e.step, e.Target)
		e.detail = quote(name)
		return name != ""
	})},
	{"dropped-upload", drop, "it hands what is dragged to $detail", when(send, func(e *effect) bool {
		if !e.dropsElsewhere() || !inApp(e.Target, FileManager) || SiteOf(e.Drop.Origin) == "" {
			return false
		}
		e.detail = quote(e.Drop.Origin)
		return true
	})},
}

// Destination is a place on another machine that a step may go to. All of it may have been typed, so it is shown and never logged.
type Destination struct {
	Address string
	// Site is its host and any unusual port.
	Site string
	// Program names the file that it would download, if that can run.
	Program string
	// strange is set if it may carry data to a site that is not familiar.
	strange bool
}

// Destinations lists where a step may go: by a link, by Target.GoesTo, or by a launch's arguments.
func Destinations(a action.Action, t action.Target) (all []Destination) {
	completes := hitsKey(a, "Return") && cmdAsCtrl(a.Chord).Mods&action.Ctrl != 0
	for _, text := range t.GoesTo {
		all = append(all, destinationsIn(text, completes, t.Familiar)...)
		// With a suggestion chosen, Chromium's bar reads as a sentence that has the address in it.
		all = append(all, destinationsAmong(strings.Fields(text), t.Familiar)...)
	}
	if a.Op == action.Launch {
		arguments := strings.FieldsFunc(a.App, func(r rune) bool { return strings.ContainsRune(" \t\n\"'", r) })
		for _, word := range arguments[min(1, len(arguments)):] {
			if strings.HasPrefix(word, "-") {
				_, word, _ = strings.Cut(word, "=")
			}
			if inBrowser(t) || strings.Contains(word, "://") {
				all = append(all, destinationsAmong([]string{word}, t.Familiar)...)
			}
		}
	}
	// A page tells its own site nothing by a link that it could not tell it anyway.
	for _, link := range linksFollowed(a, t) {
		found := destinationsIn(link.Address, false, append([]string{t.Origin}, t.Familiar...))
		// No browser tells of a link's download attribute, but its text may name the file.
		to, _ := readAddress(link.Address, false)
		if name := strings.TrimSpace(link.Name); namesDownload(name) && !strings.ContainsAny(name, " @/") &&
			!strings.HasSuffix(to.host, strings.ToLower(name)) && !to.showsCode() {
			found = append(found, Destination{Program: name})
		}
		all = append(all, found...)
	}
	return all
}

// destinationsAmong takes only the words that plainly are addresses.
func destinationsAmong(words, familiar []string) (all []Destination) {
	for _, word := range words {
		word = strings.TrimRight(word, ",")
		if to, ok := readAddress(word, false); ok && (strings.Contains(word, "//") || strings.ContainsAny(to.site(), ".:")) {
			all = append(all, destinationsIn(word, false, familiar)...)
		}
	}
	return all
}

var webScheme = lazyRegexp(`^\s*(?i:https?:|//)`)

// destinationsIn also gives the addresses in an address's query, to which a familiar site may redirect.
func destinationsIn(text string, completes bool, familiar []string) (all []Destination) {
	const mostRedirects = 16
	for queue := []string{text}; len(queue) > 0 && len(all) < mostRedirects; queue = queue[1:] {
		to, ok := readAddress(queue[0], completes)
		if ok {
			isIt := func(known string) bool { return SiteOf(known) == strings.TrimPrefix(to.site(), "www.") }
			all = append(all, Destination{queue[0], to.site(), to.program(), to.mayCarryData() && !slices.ContainsFunc(familiar, isIt)})
		}
		if _, query, has := strings.Cut(queue[0], "?"); has && (ok && !to.isSearch() || localScheme().MatchString(queue[0])) {
			for _, p := range parameters(query) {
				if webScheme().MatchString(p[1]) {
					queue = append(queue, p[1])
				}
			}
		}
		if len(all) == mostRedirects {
			all[0].strange = true // the rest is not read
		}
	}
	return all
}

// Strangers names the sites to which a step may carry data in an address, and which the person has neither opened nor allowed.
func Strangers(a action.Action, t action.Target) (sites []string) {
	for _, d := range Destinations(a, t) {
		if d.strange && !slices.Contains(sites, d.Site) {
			sites = append(sites, d.Site)
		}
	}
	return sites
}

// linksFollowed leaves a link's menu to its items, unless it is not sure whose menu that will be.
func linksFollowed(a action.Action, t action.Target) []action.Control {
	var controls []action.Control
	if isInput(a) && (a.Op != action.Key || !isNavigation(a.Chord)) {
		controls = slices.Clone(t.Reaches)
	}
	if isInput(a) && a.Op.Points() && a.Op != action.RightClick || hitsKey(a, "Return") && !t.Editable {
		controls = slices.Concat([]action.Control{t.Control}, t.Ancestors, controls)
	}
	return slices.DeleteFunc(controls, func(c action.Control) bool { return c.Address == "" })
}

// OpensMenu reports whether a step asks for the menu of what it lands on.
func OpensMenu(a action.Action) bool {
	return a.Op == action.RightClick || pressesOne(a, "Menu shift+F10")
}

var linkWord = lazyRegexp(`(?i)\b(link|enlace|v[ií]nculo|lien|liga[cç][aã]o)\b|ссылк|объект как|ziel speichern|リンク|链接|連結|鏈結`)

// MenuRoute says how an item of a browser's menu leads to an address.
type MenuRoute int

// The routes.
const (
	NoRoute MenuRoute = iota
	// ToLink opens or saves the link that the menu is about or, without one, the selected text.
	ToLink
	// MaybeToLink does so if there is one: Chromium's "Go to", or a mnemonic.
	MaybeToLink
	// ToClipboard is "Paste and go".
	ToClipboard
)

// RouteOf is for a step in an open menu.
func RouteOf(a action.Action, t action.Target) MenuRoute {
	if !ofBrowserItself(t) || t.Upload || IsSuggestion(t) {
		return NoRoute
	}
	said, labels := saidBy(a, t), Fired(a, t)
	if len(labels) > 0 {
		labels = append(labels, slices.DeleteFunc(slices.Clone(t.Ancestors), func(c action.Control) bool { return c.Role != "menu" })...)
	}
	opensLink := func(c action.Control) bool {
		return c.Role.In(action.MenuItems) && linkWord().MatchString(c.Name) && !wordingOf(c.Name).has(copyWords)
	}
	switch {
	case slices.ContainsFunc(said, wording.pastesAndGoes):
		return ToClipboard
	case slices.ContainsFunc(labels, opensLink):
		return ToLink
	case anyHas(said, goWords), !t.Editable && (a.Op == action.Type || a.Op == action.Key && a.Chord.Types()):
		return MaybeToLink
	default:
		return NoRoute
	}
}

func (w wording) pastesAndGoes() bool { return w.pastes() && w.has(goWords) }

// IsLocationField reports whether t is a field for an address or a path.
func IsLocationField(t action.Target) bool {
	if !t.Editable || t.Multiline || t.Role == "password text" || onSite(t) {
		return false
	}
	purpose := readField(t)
	if inBrowser(t) {
		onNewTab := strings.HasPrefix(t.Origin, "chrome://new")
		return purpose.has(locationField) || onNewTab || within(t, "tool bar") && !inDialog(t) && !purpose.has(searchField)
	}
	return purpose.has(locationField) || inApp(t, FileManager) || t.Chooser || within(t, "file chooser")
}

// IsSuggestion reports whether t is in the list under a browser's address bar.
func IsSuggestion(t action.Target) bool {
	inList := t.Role == "list box" || within(t, "list box")
	return inBrowser(t) && !t.Editable && (strings.HasPrefix(t.Origin, "chrome://omnibox-popup") ||
		inList && (strings.HasPrefix(t.Origin, "chrome://new") || !onPage(t) && within(t, "tool bar") && !inDialog(t)))
}

// MayFollowAddress reports whether a step may go to what its window's location field holds.
func MayFollowAddress(a action.Action, t action.Target) bool {
	returns := hitsKey(a, "Return")
	if IsLocationField(t) {
		return returns
	}
	if onSite(t) && !t.FocusUnsure || !returns && !a.Op.Clicks() && a.Op != action.Drag && !pressesOne(a, "space") {
		return false
	}
	if IsSuggestion(t) || inBrowser(t) && returns && t.FocusUnsure {
		return true
	}
	hit := receiver(t)
	if !hit.Is(action.KindButton) || onSite(t) {
		return false
	}
	label := labelOf(hit.Control)
	return wordingOf(label+" "+hit.Description).has(goWords) && !wordingOf(label).has(goElsewhereWords) ||
		inDialog(t) && !inBrowser(t) && GoesAhead(a, t)
}

// A suggestion's own name repeats what was typed, so the desktop gives it one of these.
const (
	TypedSuggestion = "the typed address"
	OtherSuggestion = "a suggested address"
)

// choosesTypedAddress is false of a file, a script and a browser's own page, which Return in the bar is judged for.
func (e *effect) choosesTypedAddress() bool {
	isLocal := func(text string) bool {
		text = strings.TrimSpace(text)
		return SiteOf(text) == "" && strings.ContainsAny(text, `:/\`)
	}
	chooses := IsSuggestion(e.Target) && e.Name == TypedSuggestion ||
		inBrowser(e.Target) && IsLocationField(e.Target) && pressesOne(e.step, "alt+Return ctrl+Return alt+shift+Return ctrl+shift+Return")
	return chooses && len(e.GoesTo) > 0 && !slices.ContainsFunc(e.GoesTo, isLocal)
}

var writtenPage = lazyRegexp(`^\s*(?i:(view-source:\s*)*data:)`)

// addressRoute says how a step may send text off in an address, wherever that leads.
func addressRoute(a action.Action, t action.Target) string {
	switch {
	case onlyLooks(a):
		return ""
	case t.HoldsPasted:
		return "the address may hold pasted text, which would go to its server"
	case slices.Contains(t.GoesTo, ""):
		return "it goes to an address that cannot be read"
	case slices.ContainsFunc(t.GoesTo, writtenPage().MatchString):
		return "the address is a whole page, which can send what it holds to any site"
	case t.Fetches:
		return "it enters a formula or a link that fetches an address, which can carry what the document holds"
	case len(t.GoesTo) == 0 && ofBrowserItself(t) && slices.ContainsFunc(saidBy(a, t), wording.pastesAndGoes):
		return "it sends what is on the clipboard as an address or a search"
	case a.Op == action.MiddleClick && inBrowserFrame(t) && !t.Editable && takesMiddlePaste(t):
		return "a middle click there may open the selected text as an address"
	case dragsOut(a, t) && dropsAddress(t, *t.Drop):
		return "a browser may open the dropped text as an address"
	default:
		return ""
	}
}

func dropsAddress(from, to action.Target) bool {
	hit := receiver(from)
	isProse := hit.Is(action.KindPassive) && !onPage(from) && from.Role.In(action.Texts)
	carriesText := isProse || hit.Is(action.KindField, action.KindTerminal)
	return inBrowser(to) && (carriesText && (!to.Editable || ofBrowserItself(to)) || onPage(from) && !onPage(to))
}

// downloadAt names the program that a step may keep or open in a browser's own list of downloads, or in its question about one.
// One click opens a row there, and a row's menu does not say whose it is.
func downloadAt(a action.Action, t action.Target) string {
	presses := isInput(a) && a.Op.Points() || hitsKey(a, "Return", "space") || a.Op == action.Type || OpensMenu(a)
	if !presses || !ofBrowserItself(t) || t.Upload || InChooser(t) || t.Editable || IsSuggestion(t) {
		return ""
	}
	hit := receiver(t)
	if hit.Is(action.KindTab) || within(t, "page tab") || parentIs(hit, "tool bar") {
		return "" // a tab or a bookmark bears a page's title
	}
	var texts []string
	if hit.Is(action.KindButton) {
		// A row that is a button begins with the file's name, which may be any word.
		label := labelOf(hit.Control)
		said, isRow := readLabel(withoutNames(label)), hit.Description == "" && programNamed(label) != ""
		copies := wordingOf(label).has(copyWords)
		goesOn := said.has(keeps|opens|saves) && !Says(label).Has(Folder) || wordingOf(label).has(exportWords) && !copies
		if !isRow && !goesOn && (said.verbs&deletion != 0 || said.has(dismisses|closes|looks) || copies) {
			return ""
		}
		if goesOn {
			texts = append(texts, t.DialogText)
		}
	}
	for _, c := range append([]action.Control{hit.Control}, hit.Ancestors...) {
		if c.Is(action.KindButton, action.KindLink, action.KindItem) {
			texts = slices.Insert(texts, 0, c.Name)
		}
	}
	return programNamed(strings.Join(texts, " "))
}

func programNamed(text string) string {
	for word := range strings.FieldsSeq(text) {
		if word = strings.Trim(word, `"'“”„«»「」(),?:`); CanRun(word) && !strings.Contains(word, "/") {
			return word
		}
	}
	return ""
}
