package console_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/confirm"
	"guard/confirm/paired"
	"guard/internal/console"
	"guard/internal/store"
	"guard/internal/testdesk"
)

func TestAPurchaseNeedsTheDeadTimeAndTheTickFromOneBrowser(t *testing.T) {
	d := newDesk(t, console.Options{})
	phone, other := d.phone(), d.phone()
	await := d.ask(confirm.Request{Classes: []action.Class{action.Purchase}, Mandate: "anything"}, noCard)
	prompt := d.prompt(phone)
	for _, act := range []paired.Act{paired.Allow, paired.Tick} {
		d.refused("never shown: "+string(act), phone.Do(prompt, act), http.StatusConflict)
	}
	began := time.Now()
	d.must(phone.Answer(paired.Tick))
	if waited := time.Since(began); waited < confirm.DeadTime {
		t.Errorf("the tick counted after %v", waited)
	}
	d.must(other.Answer(paired.Tick, paired.Untick))
	for _, act := range []paired.Act{paired.Allow, paired.Mandate, paired.Remember, paired.Stop, "approve"} {
		d.refused("with another browser's tick: "+string(act), other.Do(prompt, act), http.StatusConflict)
	}
	d.must(phone.Do(prompt, paired.Shown))
	d.refused("back in view", phone.Do(prompt, paired.Allow), http.StatusConflict)

	d.must(phone.Answer(paired.Tick, paired.Allow))
	if answer, err := await(); err != nil || answer != (confirm.Answer{Decision: confirm.Allowed, Device: "browser " + phone.ID + " (A phone)"}) {
		t.Errorf("got %+v, %v", answer, err)
	}
	d.refused("a second answer", other.Do(prompt, paired.Deny), http.StatusConflict)
}

func TestAnAnswerQuotesItsQuestionAndCountsOnce(t *testing.T) {
	d := newDesk(t, console.Options{})
	phone := d.phone()
	request := confirm.Request{Target: action.Label{Name: "Delete"}, CanStop: true, Mandate: "it delete"}
	await := d.ask(request, noCard)
	first := d.prompt(phone)
	d.must(phone.Answer(paired.Mandate))
	if answer, _ := await(); answer.Decision != confirm.Allowed || !answer.Mandate {
		t.Errorf("got %+v", answer)
	}

	await = d.ask(request, noCard)
	var second testdesk.Prompt
	d.must(testdesk.Await("the next prompt", func() bool { second = d.prompt(phone); return second != first }))
	for what, quoted := range map[string]string{"the last question": first.Question, "other words": strings.Replace(second.Question, "Delete", "Cancel", 1)} {
		d.refused(what, phone.Do(testdesk.Prompt{ID: second.ID, Question: quoted}, paired.Deny), http.StatusConflict)
	}
	for what, signature := range map[string]string{
		"another act's signature": phone.Sign(paired.Statement(paired.Shown, second.Question)),
		"another key's":           testdesk.NewPhone("").Sign(paired.Statement(paired.Deny, second.Question)),
	} {
		d.refused(what, phone.Call("/api/answer", map[string]any{"prompt": second.ID, "act": "deny", "signature": signature}, nil), http.StatusConflict)
	}
	d.must(phone.Do(second, paired.Stop)) // which has no dead time
	if answer, _ := await(); answer.Decision != confirm.Denied || !answer.Stop {
		t.Errorf("got %+v", answer)
	}
}

func TestTheFirstAnswerWins(t *testing.T) {
	d := newDesk(t, console.Options{})
	phone := d.phone()

	// The card stays up until the keys that answered it are released.
	pressed, denied, released := make(chan struct{}), make(chan struct{}), make(chan struct{})
	await := d.ask(confirm.Request{Classes: []action.Class{action.Purchase}}, func(_ context.Context, r confirm.Request) (confirm.Answer, error) {
		rules := confirm.NewRules(r)
		<-pressed
		rules.Handle(confirm.Input{Gesture: confirm.KeyEscape, Device: "keyboard"})
		close(denied)
		<-released
		answer, _ := rules.Result(time.Now())
		return answer, nil
	})
	prompt := d.prompt(phone)
	d.must(phone.Answer(paired.Tick))
	close(pressed)
	<-denied
	d.refused("after the card's answer", phone.Do(prompt, paired.Allow), http.StatusConflict)
	close(released)
	if answer, err := await(); err != nil || answer != (confirm.Answer{Decision: confirm.Denied, Device: "keyboard"}) {
		t.Errorf("got %+v, %v", answer, err)
	}

	await = d.ask(confirm.Request{}, func(ctx context.Context, r confirm.Request) (confirm.Answer, error) {
		<-ctx.Done()
		r.Answered()
		return confirm.Answer{Decision: confirm.Allowed}, nil
	})
	d.must(testdesk.Await("a denial", func() bool { return phone.Do(d.prompt(phone), paired.Deny) == nil }))
	if answer, err := await(); err != nil || answer.Decision != confirm.Denied {
		t.Errorf("a late card gave %+v, %v", answer, err)
	}
}

func TestWhenNoBrowserIsWaitedFor(t *testing.T) {
	d := newDesk(t, console.Options{})
	if _, err := d.ask(confirm.Request{}, noCard)(); err == nil {
		t.Error("with nothing paired, the card's fault was lost")
	}
	d.phone()
	if _, err := d.ask(confirm.Request{CardOnly: true}, noCard)(); err == nil {
		t.Error("a pairing was put to a browser")
	}
	locked := action.Refuse(action.ScreenLocked, "locked")
	lockedCard := func(context.Context, confirm.Request) (confirm.Answer, error) { return confirm.Answer{}, locked }
	if _, err := d.ask(confirm.Request{Capture: image.NewRGBA(image.Rect(0, 0, 1, 1))}, lockedCard)(); !errors.Is(err, locked) {
		t.Errorf("a click on a locked screen gave %v", err)
	}
	if answer, err := d.ask(confirm.Request{Command: "rm x", Timeout: 50 * time.Millisecond}, lockedCard)(); err != nil || answer != (confirm.Answer{}) {
		t.Errorf("silence gave %+v, %v", answer, err)
	}
	d.stop()
	if _, err := d.ask(confirm.Request{}, noCard)(); !errors.Is(err, paired.ErrNoConsole) {
		t.Errorf("with no console, got %v", err)
	}
}

func TestResumeSaysWhyItCannotAskAndEndsWithTheHalt(t *testing.T) {
	d := newDesk(t, console.Options{})
	phone := d.phone()
	d.must(phone.Call("/api/halt", struct{}{}, nil))
	d.must(os.WriteFile(d.home.Paths.Policy, []byte("mode = "), 0o600))
	if err := phone.Call("/api/resume", struct{}{}, nil); err == nil || !strings.Contains(err.Error(), "not valid TOML") {
		t.Errorf("under a broken policy, got %v", err)
	}
	d.must(os.Remove(d.home.Paths.Policy))

	ended := make(chan string, 1)
	go func() { ended <- fmt.Sprint(d.user.Resume(t.Context())) }()
	d.prompt(phone)
	d.must(d.home.Authority.Resume(t.Context(), d.home.Authority.HaltID()))
	if got := <-ended; got != "false <nil>" {
		t.Errorf("once the halt was lifted elsewhere, the prompt came to %s", got)
	}
}

func TestWhateverListensInTheConsolesPlaceCannotAnswer(t *testing.T) {
	d := newDesk(t, console.Options{})
	phone, revoked := d.phone(), d.phone()
	_, err := d.user.Unpair(t.Context(), revoked.ID)
	d.must(err)
	d.stop()
	replies := make(chan []paired.Reply, 1)
	stop, err := store.Serve(paired.Socket(d.home.Paths.StateDir), func(conn *net.UnixConn) {
		in, out := json.NewDecoder(conn), json.NewEncoder(conn)
		var offer paired.Offer
		if in.Decode(&offer) != nil {
			return
		}
		deny := paired.Statement(paired.Deny, offer.Question)
		var heard []paired.Reply
		for _, m := range []paired.Message{
			{Pairing: phone.ID}, {Pairing: phone.ID, Signature: revoked.Sign(deny)}, {Pairing: revoked.ID, Signature: revoked.Sign(deny)},
			{Key: revoked.Key(), Signature: revoked.Sign(deny)}, {Pairing: phone.ID, Signature: phone.Sign(deny)},
		} {
			m.Act = paired.Deny
			heard = append(heard, paired.Reply{})
			_, _ = out.Encode(m), in.Decode(&heard[len(heard)-1])
		}
		replies <- heard
	})
	d.must(err)
	defer stop()
	_, err = d.ask(confirm.Request{}, noCard)()
	if heard := <-replies; err != nil || slices.IndexFunc(heard, func(r paired.Reply) bool { return r.Done }) != 4 {
		t.Errorf("got %+v, %v", heard, err)
	}
}

func TestTheQuestionHasTheCardsWordsAndPicture(t *testing.T) {
	d := newDesk(t, console.Options{})
	phone := d.phone()
	d.ask(confirm.Request{
		Agent: "tidy", App: "thunar", Target: action.Label{Role: "push button", Name: "Pа\u202ey"}, Line: "rm  a\nb", LineAsShown: true,
		Things:  []confirm.Things{{Label: "File", Names: []string{"/a"}}},
		Capture: image.NewRGBA(image.Rect(100, 50, 300, 150)), Outline: image.Rect(110, 60, 400, 70),
	}, noCard)
	prompt := d.prompt(phone)
	var q paired.Question
	var picture []byte
	d.must(errors.Join(json.Unmarshal([]byte(prompt.Question), &q), phone.Call("/api/prompts/"+prompt.ID+"/picture", nil, &picture)))
	size, err := png.DecodeConfig(bytes.NewReader(picture))
	if err != nil || size.Width != 200 || q.Picture.SHA256 != fmt.Sprintf("%x", sha256.Sum256(picture)) || !slices.Equal(q.Picture.Outline, []int{10, 10, 200, 20}) {
		t.Errorf("the picture is %+v, %v, and described as %+v", size, err, q.Picture)
	}
	if q.Headline != "Click “P‹U+0430›‹U+202E›y”" || q.Command != "rm␣␣a↵\nb" || len(q.Notices) != 1 || q.Things[0].Value != "“/a”" || len(q.Choices) != 2 {
		t.Errorf("got %s", prompt.Question)
	}
}

func TestAStoppingConsoleDoesNotSayThatAQuestionHasGone(t *testing.T) {
	d := newDesk(t, console.Options{})
	phone := d.phone()
	d.stop()
	ctx, cancel := context.WithCancel(t.Context())
	serving, err := console.Start(ctx, d.home, d.user, console.Options{})
	d.must(err)
	t.Cleanup(func() { d.must(serving.Wait()) })
	d.ask(confirm.Request{}, noCard)
	d.prompt(phone)
	request, err := phone.Request("/api/state", nil)
	d.must(err)

	cancel() // it listens until Wait
	err = phone.Send(request, nil)
	if _, refused := errors.AsType[testdesk.Refusal](err); err == nil || refused {
		t.Errorf("it replied: %v", err)
	}
}
