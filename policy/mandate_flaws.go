package policy

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"

	"guard/action"
	"guard/internal/safetext"
	"guard/risk"
)

// This file finds terms that are well formed and can cover nothing. What loosens
// is matched to the letter, so a pattern or a list in it is one of those.

const digestLength = 32

func quoteName(name string) string { return safetext.Quote(name, maxName) }

// appFlaw is not nil for what is not the name of one program.
func appFlaw(app string) error {
	meant := ProgramsMeant(app)
	if name, isEntry := strings.CutSuffix(app, ".desktop"); isEntry {
		meant = []string{name}
	}
	switch {
	case IsPattern(app):
		return fmt.Errorf("the app %s is a pattern, which only a forbid or ask rule may have; name one program", quoteName(app))
	case len(meant) > 1:
		return fmt.Errorf("the app %s is several programs; give each a rule or mandate of its own", quoteName(app))
	case len(meant) == 1:
		return fmt.Errorf("the app %s is not a program's name; write it as the audit log shows it, such as %s", quoteName(app), quoteName(meant[0]))
	}
	return nil
}

// LabelFlaw is not nil for a label, as it was written, that is not plainly the words of one control.
func LabelFlaw(written string) error {
	const escape = `; if the control really has that sign, put \ before it, in single quotes`
	switch meant := labelsMeant(written); {
	case IsPattern(written):
		return fmt.Errorf("the label %s is a pattern, which only a forbid or ask rule may have; give the control's whole label"+escape, quoteName(written))
	case len(meant) > 1:
		return fmt.Errorf("the label %s reads as a list; give each label a rule or mandate of its own"+escape, quoteName(written))
	case len(meant) == 1:
		return fmt.Errorf("the label %s has signs that a control does not show; write %s"+escape, quoteName(written), quoteName(meant[0]))
	}
	return nil
}

// sureClasses gives the harmful classes that a control with this label has wherever it stands.
func sureClasses(app, origin, label string) []action.Class {
	sure := slices.DeleteFunc(action.Classes(), func(c action.Class) bool { return c == action.Unknown || c == action.Ordinary })
	for _, role := range []action.Role{"push button", "menu item"} {
		for _, inDialog := range []bool{false, true} {
			t := action.Target{App: app, Origin: origin, InDialog: inDialog, Control: action.Control{Role: role, Name: label}}
			here := risk.Classify(action.Action{Op: action.Click}, t).Classes
			sure = slices.DeleteFunc(sure, func(c action.Class) bool { return !slices.Contains(here, c) })
		}
	}
	return sure
}

// Flaw says why a Checked mandate can cover nothing on any machine, or is nil.
func (m Mandate) Flaw() error {
	if m.Command != "" {
		if len(m.Command) != digestLength || strings.Trim(m.Command, "0123456789abcdef") != "" {
			return fmt.Errorf("command_digest is %s, but must be the %d hexadecimal digits that `guard audit show` gives for the command", quoteName(m.Command), digestLength)
		}
		return nil
	}
	if err := appFlaw(m.App); err != nil {
		return err
	}
	if err := originFlaw(m.Origin); err != nil || m.Label == "" {
		return err
	}
	switch sure := sureClasses(m.App, m.Origin, m.Label); {
	case !subset(sure, Grantable()):
		return fmt.Errorf("the label %s is of the class %s, which a person must approve each time; remove the mandate", quoteName(m.Label), sure[0])
	case !subset(sure, m.Classes):
		return fmt.Errorf("the label %s is of the class %s, so the mandate must list that", quoteName(m.Label), strings.Join(classNames(sure), " and "))
	}
	return nil
}

func originFlaw(origin string) error {
	address, err := url.Parse(origin)
	switch {
	case err != nil || origin == "":
		return err
	case address.Scheme != "http" && address.Scheme != "https" && edlib.OSADamerauLevenshteinDistance(address.Scheme, "https") <= 2:
		return fmt.Errorf("the origin %s has a misspelt scheme; write http or https", quoteName(origin))
	case strings.ContainsAny(address.Host, ",;$&+()") || strings.HasPrefix(address.Host, ".") || strings.HasSuffix(address.Host, ":") || strings.Contains(address.Host, ".."):
		return fmt.Errorf(`the origin %s must have one whole host, such as "https://mail.example.org"; give each a mandate of its own`, quoteName(origin))
	}
	return nil
}
