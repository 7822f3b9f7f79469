package risk

import (
	"path"
	"slices"
	"strings"

	"guard/action"
)

// passwordChords copy, show or type a password or a one-time code in the common password managers.
const passwordChords = copyChords + " ctrl+t ctrl+shift+t ctrl+y ctrl+h ctrl+p ctrl+shift+p ctrl+shift+v ctrl+alt+c ctrl+alt+shift+c ctrl+r"

// judgeSecrets judges copying or showing a password or a key, and reading or sending what is on the clipboard.
func judgeSecrets(a action.Action, t action.Target) finding {
	if a.Op == action.Move || a.Op == action.Scroll || a.Op == action.Focus {
		return finding{}
	}
	f := judgeRevealing(a, t).and(judgeCredentialShown(a, t))
	if inPasswordManager(t) {
		f = f.and(judgeInPasswordManager(a, t))
	}
	if f = f.and(judgeClipboard(a, t)).and(judgeAddress(a, t)); f.classes == 0 {
		return finding{}
	}
	return f
}

// inPasswordManager is true in a password manager, be it a program, a site or a browser's own.
func inPasswordManager(t action.Target) bool {
	scheme, host, _ := strings.Cut(t.Origin, "://")
	names := append(strings.Split(host, "."), programName(t))
	// Firefox's own pages all have one origin.
	return slices.ContainsFunc(names, IsPasswordManager) || scheme == "about" && wordingOf(t.Window).has(secretWords)
}

func isSecretField(c action.Control) bool {
	return c.Role == "password text" || (c.Editable || c.Role == "entry" || c.Role == "text") && wordingOf(labelOf(c)).namesSecret()
}

// onlyReveals reports whether a control names a password in order to show, copy or type it.
func onlyReveals(c action.Control, t action.Target) bool {
	return reveals(wordingOf(labelOf(c)), c, t) || isTypingPlan(c, t)
}

// judgeRevealing holds in any program.
func judgeRevealing(a action.Action, t action.Target) finding {
	if isSecretField(t.Control) && (pressesOne(a, copyChords) || a.Op == action.Drag && t.Drop != nil && !selectsText(t, *t.Drop)) {
		return finding{secret, "it copies from a field for a password or a key"}
	}
	if hitsEye(a, t) {
		return finding{secret, "it may show what the password field holds"}
	}
	for _, c := range Fired(a, t) {
		for _, label := range []string{c.Name, c.Description, c.Hidden} {
			if reveals(wordingOf(label), c, t) {
				return finding{secret, quote(label) + " copies or shows a password or a key"}
			}
		}
	}
	return finding{}
}

func reveals(w wording, c action.Control, t action.Target) bool {
	isSwitch := kindOf(c) == action.KindOption || c.Role == "toggle button" || c.Role == "check menu item"
	switch {
	case w.has(hideWords) && !isSwitch && !inPasswordManager(t) && w.opening(showWords) == 0:
		return false
	case w.isJust(showWords, hideWords, copyWords):
		// A toolkit's menu for a password field says "Show Text", and not whose it is.
		return w.has(showWords) && w.has(itWords) && kindOf(c) == action.KindMenuItem && t.Origin == "" && !within(t, "menu bar") || besideSecret(t)
	default:
		return w.namesSecret() && (w.has(showWords, hideWords, copyWords) || w.has(exportWords) && !w.has(sendWords))
	}
}

// NeedsContext reports whether a label means nothing without what stands beside it, as with Next, or a bare Copy.
func NeedsContext(label string) bool {
	return GoesOn(label) || wordingOf(label).isJust(showWords, copyWords)
}

// besideSecret reports whether what surrounds a control is about a secret.
func besideSecret(t action.Target) bool {
	around := slices.Concat(t.Row, []string{t.DialogText})
	if t.Origin != "" || inDialog(t) {
		around = append(around, t.Window)
	}
	for _, c := range t.Ancestors {
		if c.Role != "frame" && c.Role != "application" && c.Role != "page tab" {
			around = append(around, c.Name)
		}
	}
	if t.Form != nil {
		if around = append(around, t.Form.Text); slices.ContainsFunc(t.Form.Fields, isSecretField) {
			return true
		}
	}
	return isSecretField(t.Control) || slices.ContainsFunc(around, func(text string) bool { return wordingOf(text).has(secretWords) })
}

// hitsEye is true of an icon in a password field, and of the field's far end, where a toolkit draws one without listing it.
func hitsEye(a action.Action, t action.Target) bool {
	if !a.Op.Clicks() && a.Op != action.Drag && !pressesOne(a, "space Return") || a.Op == action.RightClick {
		return false
	}
	if box := t.Bounds; t.Role == "password text" {
		return a.Op.Points() && a.At.In(box) && box.Dx() > 3*box.Dy() && a.At.X >= box.Max.X-box.Dy()
	}
	return !t.Editable && len(t.Ancestors) > 0 && t.Ancestors[0].Role == "password text"
}

// judgeInPasswordManager takes whatever copies for a secret, unless it plainly copies something else.
func judgeInPasswordManager(a action.Action, t action.Target) finding {
	for _, w := range saidBy(a, t) {
		plain := w.has(noSecretWords) && !w.has(secretWords)
		if w.has(copyWords) && !plain || w.has(exportWords) && !plain || w.has(autoTypeWords) || w.isJust(showWords) {
			return finding{secret, "in a password manager this may copy, show or type a password"}
		}
	}
	hit := receiver(t)
	kind, unnamed := kindOf(hit.Control), !strings.ContainsFunc(labelOf(hit.Control), isLetterOrDigit) || t.FromPixels
	activates := a.Op.Clicks() || pressesOne(a, "space Return")
	switch {
	case pressesOne(a, passwordChords), pressesOne(a, "ctrl+v") && !t.Editable:
		return finding{secret, "in a password manager " + a.Chord.String() + " may copy, show or type a password"}
	case activates && unnamed && (kind == action.KindOption || hit.Role == "toggle button"):
		return finding{secret, "in a password manager a switch with no name may show a password"}
	case kind == action.KindTab && pressesOne(a, "space Return"), // Qt's current tab claims the focus wherever that is
		kind == action.KindItem && a.Op == action.Key && a.Chord.Key == "Return",
		// What can be read gives no more than it shows.
		(kind == action.KindItem || kind == action.KindPassive) && unnamed && (a.Op == action.DoubleClick || a.Op == action.TripleClick):
		return finding{secret, "in a password manager this may copy what a column or a field holds, such as the password"}
	case t.Role != "password text" && (strings.Contains(a.Text, "{") || a.Op == action.Key && a.Chord.Key == "{"), activates && isTypingPlan(hit.Control, t):
		return finding{secret, "in a password manager a placeholder in braces may stand for a password"}
	case t.Role != "password text" && len(Reads(a, t)) > 0:
		return finding{secret, "in a password manager pasted text may be a placeholder that stands for a password"}
	case readField(t).has(searchField) && (strings.Contains(a.Text, ":") || a.Op == action.Key && a.Chord.Key == ":"):
		return finding{secret, "in a password manager a search by field, such as pw:, can spell out a password"}
	case a.Op == action.Drag && carriesOff(t):
		return finding{secret, "a drag in a password manager may carry a password"}
	default:
		return finding{}
	}
}

// isTypingPlan is true of an Auto-Type menu's "{USERNAME}{TAB}{PASSWORD}".
func isTypingPlan(c action.Control, t action.Target) bool {
	return strings.HasPrefix(c.Name, "{") && inPasswordManager(t)
}

// carriesOff is true of a drag that may take something out of where it begins.
func carriesOff(t action.Target) bool {
	kind := kindOf(receiver(t).Control)
	return kind != action.KindTitleBar && kind != action.KindAdjuster && kind != action.KindDecoration && (t.Drop == nil || !selectsText(t, *t.Drop))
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

func judgeCredentialShown(a action.Action, t action.Target) finding {
	document := shownCredential(t)
	if document == "" {
		return finding{}
	}
	savesElsewhere := slices.ContainsFunc(t.Files, func(file action.File) bool { return file.Use == action.Saved && file.Path != document && !file.Secret })
	if savesElsewhere || copies(a, t) || pressesOne(a, "ctrl+shift+s ctrl+p ctrl+shift+p") || firesKeyword(a, t, exportWords) || a.Op == action.Drag && carriesOff(t) {
		return finding{secret, "it takes text out of " + quote(path.Base(document)) + ", which holds credentials"}
	}
	return finding{}
}
