package risk_test

import (
	"strings"
	"testing"

	"guard/action"
	"guard/risk"
)

func TestOnlyAPromptHoldsInputBack(t *testing.T) {
	prompt, vim := on("terminal", "", blind), on("terminal", "", blind)
	prompt.Running, prompt.AtPrompt, vim.Running = "bash", true, "vim"
	for _, a := range []action.Action{typing("ggdGZZ"), typing(" "), key("x"), key("Down"), key("BackSpace"), key("ctrl+a"), click, doubleClick} {
		check(t, []example{{a, prompt, "ordinary"}, {a, vim, "execute"}})
		if why := risk.Classify(a, vim).Why; !strings.Contains(why, "vim") {
			t.Errorf("%s: %q does not name the program", a.Op, why)
		}
	}
	check(t, []example{{key("ctrl+c"), vim, "discard"}, {key("shift"), vim, "ordinary"}})
}

func TestProgramsAreKnownByKind(t *testing.T) {
	for program, want := range map[string][2]bool{"/usr/bin/keepassxc": {true, false}, "Keychain Access": {true, false}, "xterm": {false, true}, "mousepad": {}, "": {}} {
		if got := [2]bool{risk.PasswordManager.Has(program), risk.Terminal.Has(program)}; got != want {
			t.Errorf("%q: password manager, terminal = %v, want %v", program, got, want)
		}
	}
}

func TestAPagerIsClearedOnlyForKeysThatTurnItsPages(t *testing.T) {
	other := on("terminal", "", blind)
	other.Running, other.Line = "less", &action.CommandLine{Text: "less a", Started: true, Installed: true}
	pager := other
	pager.Line = &action.CommandLine{Text: "less a", Started: true, Installed: true, Paged: true}
	for _, a := range []action.Action{typing("q"), typing(" "), key("space"), key("j"), key("Page_Down")} {
		check(t, []example{{a, pager, "ordinary"}, {a, other, "execute"}})
	}
	for _, a := range []action.Action{typing("qq"), typing("v"), key("s"), key("Down"), key("Return"), click} {
		check(t, []example{{a, pager, "execute"}})
	}
}
