package audit

import (
	"math"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/safetext"
	"guard/risk"
)

// redaction is what an action's rows must lose. Every row passes one on its way into the log.
type redaction struct {
	// private is set in a window whose every text may be a secret, and withheld then holds those that are known.
	private, terminal bool
	// entersLine is set for Return, whose reason may quote what was typed.
	entersLine bool
	withheld   []string
	// harmless are the action's texts that hold no secret.
	harmless []string
}

// redact notes a text that loses nothing, so that it may stand in the action's prose too.
func (r *redaction) redact(text string, how func(string) string) string {
	redacted := how(text)
	if text != "" && redacted == text {
		r.harmless = append(r.harmless, text)
	}
	return redacted
}

// redacted gives the intent without what may be a secret, and what does the same for its result.
func (i Intent) redacted() (Intent, redaction) {
	var r redaction
	// First, or an invisible character could split a token.
	for _, text := range []*string{&i.Window, &i.Target.Name, &i.Object, &i.Detail, &i.Why, &i.App} {
		*text = safetext.Line(*text, math.MaxInt)
	}
	// A command's app is the programs that it runs, and its window a folder. A grant names a program, and is in no window.
	if i.Operation != action.Shell && (i.Window != "" || i.Target != action.Label{}) {
		r.terminal = i.Target.Role == "terminal" || risk.Terminal.Has(i.App) || risk.Terminal.Has(i.DropApp)
		r.entersLine = i.Operation == action.Key && strings.HasPrefix(i.Detail, "Return")
		// A panel's buttons bear the titles of other programs' windows.
		listsWindows := strings.HasSuffix(i.App, "panel") && i.Target.Role == "toggle button"
		r.private = r.terminal || listsWindows || risk.PasswordManager.Has(i.App) || risk.PasswordManager.Has(i.DropApp)
		isCommand := action.Role(i.Target.Role).In(action.Commands) || i.FromPixels && i.Target.Role == "terminal"
		if r.private && (listsWindows || !isCommand) {
			r.withheld, i.Target.Name = append(r.withheld, i.Target.Name), ""
		}
	}
	if r.private {
		r.withheld = append(r.withheld, i.Window, i.Object)
		i.Window, i.Object, i.Target.Name = "", "", safetext.Without(i.Target.Name, i.Window)
	}
	redactObject := safetext.RedactName
	if i.Operation == action.Shell || i.Window == "" {
		redactObject = safetext.Redact
	}
	i.Window, i.Target.Name = r.redact(i.Window, safetext.RedactName), r.redact(i.Target.Name, safetext.RedactName)
	i.Object = r.redact(i.Object, redactObject)
	if isDigest := i.Operation == action.Shell && strings.Trim(i.Detail, "0123456789abcdef") == ""; !isDigest {
		i.Detail = r.prose(i.Detail)
	}
	i.Why, i.App, i.DropApp = r.prose(i.Why), safetext.Redact(i.App), ""
	if i.WebOrigin = safetext.DropUser(i.WebOrigin); strings.ContainsAny(i.WebOrigin, "?#,") {
		i.WebOrigin = safetext.RedactName(i.WebOrigin) // a bare host stays, however random
	}
	return i, r
}

func (r redaction) result(result Result) Result {
	result.Message = r.prose(safetext.Line(result.Message, math.MaxInt))
	return result
}

func (r redaction) prose(text string) string {
	return safetext.Redact(safetext.Without(safetext.MapQuotations(text, r.quotation), r.withheld...))
}

func (r redaction) quotation(text string) string {
	head, tail, shortened := strings.Cut(text, "…")
	switch {
	case slices.ContainsFunc(r.harmless, func(whole string) bool {
		return whole == text || !r.private && strings.Contains(whole, head) && strings.Contains(whole, tail)
	}):
		return text
	case r.terminal && !r.entersLine && isProgramName(text) && !slices.Contains(r.withheld, text): // the one that got the input
		return text
	case r.private:
		return "…"
	case shortened && tail != "":
		// What was cut out may be all that showed the rest to be a query or a token.
		return head[:strings.LastIndexAny(head, " /?#")+1] + "…"
	}
	return text
}

func isProgramName(text string) bool {
	const longest = 15 // as the kernel keeps it
	return len(text) <= longest && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789._+-") == ""
}

// labels are what log_labels = false leaves out of an action's rows.
type labels [3]string

func (l labels) intent(i Intent) Intent {
	i.Object, i.Window, i.Target.Name = "", "", ""
	i.Detail, i.Why = l.cutFrom(i.Detail), l.cutFrom(i.Why)
	return i
}

func (l labels) result(r Result) Result {
	if r.Status == action.Failed {
		// A failure is told in other programs' words, which may name anything.
		r.Message = "the cause is left out, since log_labels is false"
	}
	r.Message = l.cutFrom(r.Message)
	return r
}

// cutFrom empties every quotation, and then removes the labels wherever else they stand.
func (l labels) cutFrom(prose string) string {
	return safetext.Without(safetext.MapQuotations(prose, func(string) string { return "…" }), l[:]...)
}
