package session_test

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/action"
	"guard/confirm"
)

const (
	offersAllow = "To go on, enter allow: "
	escape      = "\x1b"
)

func deletion() confirm.Request {
	return confirm.Request{
		Agent: "jev", App: "Notes", Window: "In\x1b[8mbox", Origin: "https://notes.example", Operation: "Click",
		Target: action.Label{Role: "button", Name: "Delete"}, Classes: []action.Class{action.Delete},
		Consequence: "This may delete something.", Why: "the label says so", Object: "Delete 3 notes?",
		Claim: action.Claim{Confidence: new(0.99), Harmless: true, Label: "Save", Warning: "no undo"}, Timeout: time.Minute,
	}
}

func TestTheTerminalNamesAllThatTheCardDoes(t *testing.T) {
	p := newPTY(t)
	p.start(forRealProgram, deletion())
	p.await(offersAllow)
	for _, want := range []string{
		"The agent “jev” asks to", "Click “Delete”", "This may delete something.", "“Delete 3 notes?”", "warns: “no undo”",
		"“Notes”", "“In‹U+001B›[8mbox”", "“https://notes.example”", "button “Delete”", "delete: the label says so",
		"ignored the endpoint’s 99% confidence and “harmless” rating", "called the target “Save”", "Refused in 60 s",
	} {
		if !strings.Contains(p.screen(), want) {
			t.Errorf("no %q in\n%s", want, p.screen())
		}
	}
	p.press("allow\r")
	p.expectDecision(confirm.Allowed)
}

func TestKeysThatDeny(t *testing.T) {
	for name, key := range map[string]string{"Esc": escape, "Ctrl+C": "\x03", "Ctrl+D": "\x04"} {
		t.Run(name, func(t *testing.T) {
			p := newPTY(t)
			p.start(forRealProgram, deletion())
			p.await("Esc denies")
			p.press(key)
			p.expectDecision(confirm.Denied)
		})
	}
}

func TestTypeAheadAnswersNothing(t *testing.T) {
	p := newPTY(t)
	p.press("allow\rallow" + escape)
	p.await("allow^[")
	p.start(forRealProgram, deletion())
	p.await(offersAllow)
	p.press("allow\r")
	p.await("guard: allowed")
	p.expectDecision(confirm.Allowed)
}

func TestOtherKeysAnswerNothing(t *testing.T) {
	const ctrlZ, ctrlS = "\x1a", "\x13"
	p := newPTY(t)
	p.start(forRealProgram, deletion())
	p.await(offersAllow)
	p.press("\r \ry\r" + ctrlZ + ctrlS + "x" + escape + "[200~\rallow\r" + escape + "[201~")
	p.await(offersAllow + "x")
	p.press(escape)
	p.expectDecision(confirm.Denied)
}

func TestAPurchaseTakesTwoWords(t *testing.T) {
	p := newPTY(t)
	request := deletion()
	request.Classes = []action.Class{action.Purchase}
	p.start(forRealProgram, request)
	p.await("spends money")
	p.await("To go on, enter agree: ")
	p.press("allow")
	p.await("To go on, enter agree: allow")
	p.press("\ragree\r")
	p.await(offersAllow)
	p.press("allow\r")
	p.expectDecision(confirm.Allowed)
}

func TestSilenceTimesOut(t *testing.T) {
	p := newPTY(t)
	request := deletion()
	request.Timeout = 100 * time.Millisecond
	p.start(forRealProgram, request)
	p.await("nobody answered")
	p.expectDecision(confirm.TimedOut)
}

func TestACancelledPromptIsWithdrawn(t *testing.T) {
	p := newPTY(t)
	p.start(forRealProgram, deletion())
	p.await(offersAllow)
	p.must(p.asker.Process.Signal(syscall.SIGTERM))
	p.expectError("withdrawn")
	p.await("guard: withdrawn")
	p.expectRestored()
}

func TestAClosedTerminalIsAnError(t *testing.T) {
	p := newPTY(t)
	p.start(forRealProgram, deletion())
	p.await(offersAllow)
	p.must(p.master.Close())
	p.expectError("the terminal has gone")
}

func TestNoTerminalIsAnError(t *testing.T) {
	p := newPTY(t)
	p.startWith(&syscall.SysProcAttr{Setsid: true}, forRealProgram, deletion())
	p.expectError("no controlling terminal")
}

func TestABackgroundJobDoesNotAsk(t *testing.T) {
	p := newPTY(t)
	p.start(inBackground, deletion())
	p.expectError("in the background")
	p.expectRestored()
}

func TestForNeverAsksOnTheTerminal(t *testing.T) {
	p := newPTY(t)
	p.start(forDisplay, deletion())
	p.expectError("cannot show the prompt")
	if p.screen() != "" {
		t.Errorf("the terminal shows %q", p.screen())
	}
}
