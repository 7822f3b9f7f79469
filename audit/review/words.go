package review

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"guard/action"
	"guard/internal/safetext"
)

const maxProse = 2048

// clean is safetext.Line, and quick for the plain text that most of a log is.
func clean(text string, limit int) string {
	plain := len(text) <= limit
	for i := 0; plain && i < len(text); i++ {
		plain = text[i] > ' ' && text[i] <= '~' || text[i] == ' ' && i > 0 && text[i-1] != ' '
	}
	if plain {
		return strings.TrimSuffix(text, " ")
	}
	return safetext.Line(text, limit)
}

// Status puts a status and its reason into words.
func Status(status action.Status, reason action.Reason) string {
	if reason == "" {
		return clean(string(status), 20)
	}
	return clean(fmt.Sprintf("%s (%s)", status, reason), 40)
}

// Target puts a control and its application into words.
func Target(target action.Label, app string) string {
	text := clean(target.Role, 24)
	if target.Name != "" {
		text += " " + safetext.Quote(target.Name, 40)
	}
	if app != "" {
		text += " in " + clean(app, 24)
	}
	return strings.TrimSpace(text)
}

// deed is the operation and its payload.
func (e Entry) deed() string {
	if e.Characters > 0 {
		return string(e.Operation) + " " + count(int64(e.Characters), "character")
	}
	return strings.TrimSpace(string(e.Operation) + " " + e.Detail)
}

func (e Entry) classes(separator string) string {
	names := make([]string, len(e.Classes))
	for i, class := range e.Classes {
		names[i] = string(class)
	}
	return strings.Join(names, separator)
}

// headline says what was proposed, in a few words.
func (e Entry) headline() string {
	if e.isChange() {
		return changes[e.Operation]
	}
	if e.Operation == action.Shell && e.App != "" {
		return "run " + clean(e.App, 60) + " in a shell"
	}
	deed := clean(string(e.Operation), 32)
	if e.Operation == action.Key || e.Operation == action.Type {
		deed = clean(e.deed(), 48)
	}
	if target := Target(e.Target, e.App); e.Target != (action.Label{}) && (e.Operation == action.Key || e.Operation == action.Type) {
		return deed + " on " + target
	} else if target != "" {
		return deed + " " + target
	}
	return deed
}

// result is the status, with what allowed an action that needed allowing, or how often it came.
func (e Entry) result() string {
	text := Status(e.Status, e.Reason)
	switch {
	case e.Count > 1:
		text += " ×" + number(e.Count)
	case e.Status != action.Executed && e.Status != action.Allowed:
	case e.Authority == "person" && e.Status == action.Executed:
		text += " (allowed)"
	case e.Authority == "person" || e.Authority == "mandate" || e.Authority == "rule":
		text += " (" + e.Authority + ")"
	}
	return text
}

// answerer is who answered the prompt, and with what.
func (e Entry) answerer() string {
	who := cmp.Or(clean(e.User, 64), "a person")
	if e.Device == "" {
		return who
	}
	return who + ", with " + safetext.Quote(e.Device, 64)
}

func (e Entry) authority() string {
	switch {
	case e.Authority == "person":
		return "allowed by " + e.answerer()
	case e.Authority == "mandate":
		return "allowed by mandate " + clean(e.Mandate, 64)
	case e.Authority == "rule":
		return "allowed by a policy rule"
	case e.Authority == "ordinary":
		return "ordinary, so nobody was asked"
	case e.Authority != "":
		return "allowed by " + clean(e.Authority, 64)
	case e.Reason == action.UserDenied:
		return "denied by " + e.answerer()
	case e.Reason == action.PromptTimeout:
		return "nobody answered the prompt"
	case e.isChange() && e.Status == action.Executed:
		return "done by " + e.answerer()
	case e.isChange() && e.Status == action.Failed:
		return "begun by " + e.answerer()
	default:
		return "not allowed by anyone"
	}
}

func count(n int64, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return number(n) + " " + thing
}

func number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }
