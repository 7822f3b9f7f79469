package confirm

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"guard/action"
	"guard/internal/safetext"
)

const (
	stopLabel    = "Deny and stop the agent"
	mandateLabel = "Allow this for 30 minutes"
)

// phrase words something with its outside text held to limit characters, so
// that the layout can shorten that text without losing guard's own words.
type phrase func(limit int) string

// wording turns a request into the card's phrases. An empty one is left out.
type wording struct {
	Request
	cleaner *cleaner
}

func (w wording) plain(text string) phrase {
	text = w.cleaner.clean(text)
	return func(limit int) string { return safetext.Shorten(text, limit) }
}

func (w wording) quoted(before, text, after string) phrase {
	text = w.cleaner.clean(text)
	return func(limit int) string {
		if text == "" {
			return ""
		}
		return before + quote(safetext.Shorten(text, limit)) + after
	}
}

func either(first, second phrase) phrase {
	if first(maxText) != "" {
		return first
	}
	return second
}

func joined(separator string, parts ...phrase) phrase {
	return func(limit int) string {
		var texts []string
		for _, part := range parts {
			if text := part(limit); text != "" {
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, separator)
	}
}

func ours(text string) phrase { return func(int) string { return text } }

func (w wording) asker() phrase {
	if w.Asker != "" {
		return w.quoted("The command ", w.Asker, " asks to")
	}
	return either(w.quoted("The agent ", w.Agent, " asks to"), ours("An agent asks to"))
}

// headline is "Click “Delete”", or "Press Return on “Delete”".
func (w wording) headline() phrase {
	preposition := ""
	if strings.Contains(w.Operation, " ") {
		preposition = "on "
	}
	return joined(" ", w.plain(w.Operation), w.quoted(preposition, w.Target.Name, ""))
}

type fact struct {
	label    string
	value    phrase
	maxLines int
}

func (w wording) facts() []fact {
	classes := make([]string, len(w.Classes))
	for i, class := range w.Classes {
		classes[i] = string(class)
	}
	targetLines := 2
	if w.Capture == nil {
		targetLines = 7 // a launch: the command is all that there is to see
	}
	app, window, windowLines := "Application", "Window", 2
	if w.Command != "" {
		app, window, windowLines = "Programs", "Directory", 8 // the middle of a path matters too
	}
	return []fact{
		{app, w.quoted("", w.App, ""), 1},
		{window, w.quoted("", w.Window, ""), windowLines},
		{"Site", w.quoted("", w.Origin, ""), 2},
		{"Target", joined(" ", w.plain(w.Target.Role), w.quoted("", w.Target.Name, "")), targetLines},
		{"Risk", joined(": ", w.plain(strings.Join(classes, ", ")), w.plain(w.Why)), 3},
	}
}

// wholeObject is the object where there is no picture, such as a command to launch, which must all be seen.
func (w wording) wholeObject() (string, bool) {
	if w.Capture != nil || w.Object == "" || utf8.RuneCountInString(w.Object) > maxText {
		return "", false
	}
	return quote(w.cleaner.whole(w.Object)), true
}

func (w wording) warning() phrase { return w.quoted("The endpoint warns: ", w.Claim.Warning, "") }

func (w wording) ignoredClaim() phrase {
	var claims []string
	if confidence := w.Claim.Confidence; confidence != nil {
		// Rounded down, so that only certainty reads as 100%.
		claims = append(claims, fmt.Sprintf("%.0f%% confidence", math.Floor(*confidence*100+1e-9)))
	}
	if w.Claim.Harmless {
		claims = append(claims, "“harmless” rating")
	}
	sentence := ""
	if len(claims) > 0 {
		sentence = "guard ignored the endpoint’s " + strings.Join(claims, " and ") + "."
	}
	if w.Claim.Label == w.Target.Name {
		return ours(sentence)
	}
	return joined(" ", ours(sentence), w.quoted("The endpoint called the target ", w.Claim.Label, "."))
}

func (w wording) pixelNotice() phrase {
	if !w.FromPixels {
		return ours("")
	}
	return ours("The target’s name was read from pixels, and may be wrong.")
}

// offer says what the answer named choice would cover.
func (w wording) offer(choice string) string {
	if !rulesFor(w.Request).canMandate {
		return ""
	}
	return choice + " also lets " + w.cleaner.whole(w.Mandate) + "."
}

// fontNotice is right only once the other phrases have been made.
func (w wording) fontNotice() phrase {
	if !w.cleaner.lacksFont {
		return ours("")
	}
	return ours("No installed font has the characters shown by number. For Japanese, Chinese or Korean, install Noto Sans CJK.")
}

func tickLabel(classes []action.Class) string {
	if slices.Contains(classes, action.Purchase) {
		return "I understand that this spends money"
	}
	return "I understand that this grants access"
}

func countdown(remaining time.Duration) string {
	seconds := int(math.Ceil(max(remaining, 0).Seconds()))
	if seconds >= 120 {
		return fmt.Sprintf("Refused in %d min", seconds/60)
	}
	return fmt.Sprintf("Refused in %d s", seconds)
}
