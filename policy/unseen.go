package policy

import (
	"errors"
	"fmt"
	"slices"

	"guard/action"
	"guard/risk"
)

// This file bounds a mandate for the class unknown. It is for what a program does not describe, such as a canvas,
// and never for a control that guard can read and does not recognise.

// neverUnseen names the kind of a program in which an unseen step may do anything at all. It is empty for any other.
func neverUnseen(app string) string {
	switch {
	case risk.Terminal.Has(app):
		return "a terminal"
	case risk.Browser.Has(app):
		return "a browser"
	case risk.FileManager.Has(app):
		return "a file manager"
	case risk.RemoteDesktop.Has(app):
		return "a remote desktop"
	case risk.PasswordManager.Has(app):
		return "a password manager"
	default:
		return ""
	}
}

func (m Mandate) checkUnknown() error {
	switch kind := neverUnseen(m.App); {
	case !slices.Contains(m.Classes, action.Unknown):
		return nil
	case kind != "":
		return fmt.Errorf("no mandate can cover the class unknown in %s, which is %s", quoteName(m.App), kind)
	case m.Origin != "" || m.Label != "":
		return errors.New("a mandate for the class unknown takes no origin or label; an ordinary rule can name one control")
	default:
		return nil
	}
}

// isUnseen is true of input whose only risk is that its program does not say what is there.
func (p Proposal) isUnseen() bool {
	t, op := p.Target, p.Action.Op
	isInput := op.Points() || op == action.Key || op == action.Type
	endsInside := t.Drop == nil || FoldName(t.Drop.App) == FoldName(t.App) && showsNothing(*t.Drop)
	return only(action.Unknown, p.Classes) && isInput && neverUnseen(FoldName(t.App)) == "" && showsNothing(t) && endsInside
}

func showsNothing(t action.Target) bool {
	switch {
	case t.LabelUnread, t.Origin != "" || t.Running != "" || t.Is(action.KindTerminal) || risk.InChooser(t) || len(t.Reaches) > 0:
		return false
	case t.Undescribed == action.WholeProgram:
		return true
	case t.FocusUnsure:
		return false
	case t.Blind != "": // it may be that the window's process, or the focus, cannot be told
		return t.Undescribed == action.PartOfWindow
	default:
		isCanvas := t.Role == "canvas" || t.Role == "drawing area" || t.Role != "" && t.Is(action.KindOpaque) && t.Name == ""
		return isCanvas || t.FromPixels
	}
}
