package risk

import (
	"path"
	"slices"
	"strings"

	"guard/action"
)

// passwordChords copy, show or type a password or a one-time code in the common password managers.
const passwordChords = copyChords +
	" ctrl+t ctrl+shift+t ctrl+y ctrl+h ctrl+p ctrl+shift+p ctrl+shift+v ctrl+alt+c ctrl+alt+shift+c ctrl+r"

// secretHazards cover copying or showing a password or a key, and reading what is on the clipboard.
var secretHazards = []hazard{
	{"secret-field", whole, "it may copy or show what a field for a password or a key holds", when(secret, func(e *effect) bool {
		return isSecretField(e.Control) && (pressesOne(e.step, copyChords) || dragsOut(e.step, e.Target)) || hitsEye(e.step, e.Target)
	})},
	{"reveals", whole, "$detail copies or shows a password or a key", when(secret, func(e *effect) bool {
		return slices.ContainsFunc(Fired(e.step, e.Target), func(c action.Control) bool {
			return slices.ContainsFunc([]string{c.Name, c.Description, c.Hidden}, func(label string) bool {
				e.detail = quote(label)
				return reveals(wordingOf(label), c, e.Target)
			})
		})
	})},
	{"open-credential", whole, "it takes text out of $detail, which holds credentials", when(secret, func(e *effect) bool {
		a, t, document := e.step, e.Target, shownCredential(e.Target)
		savesElsewhere := func(f action.File) bool { return f.Use == action.Saved && f.Path != document && !f.Secret }
		e.detail = quote(path.Base(document))
		return document != "" && (slices.ContainsFunc(t.Files, savesElsewhere) || copies(a, t) || carriesOff(a, t) ||
			pressesOne(a, "ctrl+shift+s ctrl+p ctrl+shift+p") || anyHas(saidBy(a, t), exportWords))
	})},
	{"password-manager", whole, "in a password manager $detail", when(secret, func(e *effect) bool {
		e.detail = passwordRoute(e.step, e.Target)
		return e.detail != ""
	})},
	{"foreign-clipboard", whole, "it shows, reads or pastes what is on the clipboard, which the agent did not put there",
		when(secret, func(e *effect) bool { return e.ForeignClipboard && !onlyLooks(e.step) })},
}

// inPasswordManager is true in a password manager, be it a program, a site or a browser's own.
func inPasswordManager(t action.Target) bool {
	scheme, host, _ := strings.Cut(t.Origin, "://")
	names := append(strings.Split(host, "."), listedName(t.App))
	// Firefox's own pages all have one origin.
	return slices.ContainsFunc(names, PasswordManager.Has) || scheme == "about" && wordingOf(t.Window).has(secretWords)
}

func isSecretField(c action.Control) bool {
	isField := c.Editable || c.Role.In(action.Fields)
	return c.Role == "password text" || isField && wordingOf(labelOf(c)).namesSecret()
}

// onlyReveals reports whether a control names a password in order to show, copy or type it.
func onlyReveals(c action.Control, t action.Target) bool {
	return reveals(wordingOf(labelOf(c)), c, t) || isTypingPlan(c, t)
}

func reveals(w wording, c action.Control, t action.Target) bool {
	isSwitch := c.Role.In(action.Toggles) && c.Role != "radio menu item"
	switch {
	case w.has(hideWords) && !isSwitch && !inPasswordManager(t) && w.opening(showWords.list()) == 0:
		return false
	case w.isJust(showWords, hideWords, copyWords):
		// A toolkit's menu for a password field says "Show Text", and not whose it is.
		inFieldMenu := c.Is(action.KindMenuItem) && !onPage(t) && !within(t, "menu bar")
		return inFieldMenu && w.has(showWords) && w.has(itWords) || besideSecret(t)
	default:
		return w.namesSecret() && (w.has(showWords, hideWords, copyWords) || w.has(exportWords) && !w.has(sendWords))
	}
}

// besideSecret reports whether what surrounds a control is about a secret.
func besideSecret(t action.Target) bool {
	isAbout := func(text string) bool { return wordingOf(text).has(secretWords) }
	namesOne := func(c action.Control) bool {
		return c.Role != "frame" && c.Role != "application" && c.Role != "page tab" && isAbout(c.Name)
	}
	return isSecretField(t.Control) ||
		slices.ContainsFunc(t.Row, isAbout) || slices.ContainsFunc(t.Ancestors, namesOne) ||
		isAbout(t.DialogText) || (onPage(t) || inDialog(t)) && isAbout(t.Window) ||
		t.Form != nil && (isAbout(t.Form.Text) || slices.ContainsFunc(t.Form.Fields, isSecretField))
}

// hitsEye is true of an icon in a password field, and of the field's far end, where a toolkit draws one
// without listing it.
func hitsEye(a action.Action, t action.Target) bool {
	if !a.Op.Clicks() && a.Op != action.Drag && !pressesOne(a, "space Return") || a.Op == action.RightClick {
		return false
	}
	if box := t.Bounds; t.Role == "password text" {
		return a.Op.Points() && a.At.In(box) && box.Dx() > 3*box.Dy() && a.At.X >= box.Max.X-box.Dy()
	}
	return !t.Editable && parentIs(t, "password text")
}

// passwordRoute says how a step in a password manager may give a password away, if it may.
// It takes whatever copies for a secret, unless it plainly copies something else.
func passwordRoute(a action.Action, t action.Target) string {
	if !inPasswordManager(t) || onlyLooks(a) {
		return ""
	}
	for _, w := range saidBy(a, t) {
		plain := w.has(noSecretWords) && !w.has(secretWords)
		if w.has(copyWords, exportWords) && !plain || w.has(autoTypeWords) || w.isJust(showWords) {
			return "this may copy, show or type a password"
		}
	}
	hit := receiver(t)
	unnamed := !strings.ContainsFunc(labelOf(hit.Control), isLetterOrDigit) || t.FromPixels
	activates := a.Op.Clicks() || pressesOne(a, "space Return")
	types := func(sign string) bool { return strings.Contains(a.Text, sign) || hitsKey(a, sign) }
	switch {
	case pressesOne(a, passwordChords), pressesOne(a, "ctrl+v") && !t.Editable:
		return a.Chord.String() + " may copy, show or type a password"
	case activates && unnamed && (hit.Is(action.KindOption) || hit.Role == "toggle button"):
		return "a switch with no name may show a password"
	case hit.Is(action.KindTab) && pressesOne(a, "space Return"), // Qt's current tab claims the focus wherever that is
		hit.Is(action.KindItem) && hitsKey(a, "Return"),
		// What can be read gives no more than it shows.
		hit.Is(action.KindItem, action.KindPassive) && unnamed && clicksAgain(a):
		return "this may copy what a column or a field holds, such as the password"
	case t.Role != "password text" && types("{"), activates && isTypingPlan(hit.Control, t):
		return "a placeholder in braces may stand for a password"
	case t.Role != "password text" && len(ReadsClipboards(a, t)) > 0:
		return "pasted text may be a placeholder that stands for a password"
	case readField(t).has(searchField) && types(":"):
		return "a search by field, such as pw:, can spell out a password"
	case carriesOff(a, t):
		return "a drag may carry a password"
	default:
		return ""
	}
}

// isTypingPlan is true of an Auto-Type menu's "{USERNAME}{TAB}{PASSWORD}".
func isTypingPlan(c action.Control, t action.Target) bool {
	return strings.HasPrefix(c.Name, "{") && inPasswordManager(t)
}

// carriesOff is true of a drag that may take something out of where it begins.
func carriesOff(a action.Action, t action.Target) bool {
	mayLeave := dragsOut(a, t) || a.Op == action.Drag && t.Drop == nil
	return mayLeave && !receiver(t).Is(action.KindTitleBar, action.KindAdjuster, action.KindDecoration)
}

// shownCredential is the path of the window's document, if that is a credential.
func shownCredential(t action.Target) string {
	for _, file := range t.Files {
		if file.Use == action.Shown && file.Secret {
			return file.Path
		}
	}
	return ""
}
