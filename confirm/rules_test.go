package confirm

import (
	"image"
	"testing"
	"time"

	"guard/action"
)

var (
	epoch                             = time.Unix(1000, 0)
	onDeny, onAllow, onBox, elsewhere = image.Pt(5, 5), image.Pt(15, 5), image.Pt(25, 5), image.Pt(99, 99)
)

func after(ms int) time.Time { return epoch.Add(time.Duration(ms) * time.Millisecond) }

func key(gesture Gesture, ms int) Input {
	return Input{Gesture: gesture, Device: "keyboard", Time: after(ms)}
}

func down(at image.Point, ms int) Input {
	return Input{Gesture: PointerDown, Device: "mouse", Time: after(ms), At: at}
}

func up(at image.Point, ms int) Input {
	return Input{Gesture: PointerUp, Device: "mouse", Time: after(ms), At: at}
}

func covered(in Input) Input {
	in.Covered = true
	return in
}

func newRules(classes ...action.Class) *Rules {
	return &Rules{timeout: time.Minute, needsTick: needsTick(classes), shownAt: epoch, Areas: map[Control]image.Rectangle{
		DenyButton: image.Rect(0, 0, 10, 10), AllowButton: image.Rect(10, 0, 20, 10), TickBox: image.Rect(20, 0, 30, 10),
	}}
}

func TestWhatCountsAsAnAnswer(t *testing.T) {
	unanswered := Answer{Decision: TimedOut}
	byKey, byMouse := Answer{Decision: Allowed, Device: "keyboard"}, Answer{Decision: Allowed, Device: "mouse"}
	otherMouse := up(onAllow, 900)
	otherMouse.Device = "touchpad"
	for name, c := range map[string]struct {
		class  action.Class
		inputs []Input
		want   Answer
	}{
		"silence":                       {action.Delete, nil, unanswered},
		"Esc at once":                   {action.Delete, []Input{key(KeyEscape, 0)}, Answer{Decision: Denied, Device: "keyboard"}},
		"Deny clicked at once":          {action.Delete, []Input{down(onDeny, 1), up(onDeny, 2)}, Answer{Decision: Denied, Device: "mouse"}},
		"Alt+A before it shows":         {action.Delete, []Input{key(KeyAltA, -900)}, unanswered},
		"Alt+A while dead":              {action.Delete, []Input{key(KeyAltA, 699)}, unanswered},
		"Alt+A once live":               {action.Delete, []Input{key(KeyAltA, 699), key(KeyAltA, 700)}, byKey},
		"Alt+A too late":                {action.Delete, []Input{key(KeyAltA, 60000)}, unanswered},
		"Alt+A after Esc":               {action.Delete, []Input{key(KeyEscape, 800), key(KeyAltA, 900)}, Answer{Decision: Denied, Device: "keyboard"}},
		"click":                         {action.Delete, []Input{down(onAllow, 700), up(onAllow, 701)}, byMouse},
		"click begun while dead":        {action.Delete, []Input{down(onAllow, 699), up(onAllow, 2000)}, unanswered},
		"press alone":                   {action.Delete, []Input{down(onAllow, 800)}, unanswered},
		"release alone":                 {action.Delete, []Input{up(onAllow, 800)}, unanswered},
		"dragged off":                   {action.Delete, []Input{down(onAllow, 800), up(elsewhere, 900), up(onAllow, 950)}, unanswered},
		"dragged on":                    {action.Delete, []Input{down(onDeny, 800), up(onAllow, 900)}, unanswered},
		"released by another device":    {action.Delete, []Input{down(onAllow, 800), otherMouse}, unanswered},
		"Alt+A while covered":           {action.Delete, []Input{covered(key(KeyAltA, 800))}, unanswered},
		"pressed while covered":         {action.Delete, []Input{covered(down(onAllow, 800)), up(onAllow, 900)}, unanswered},
		"released while covered":        {action.Delete, []Input{down(onAllow, 800), covered(up(onAllow, 900))}, unanswered},
		"Alt+A just after uncovering":   {action.Delete, []Input{covered(key(KeyAltA, 800)), key(KeyAltA, 801)}, byKey},
		"Esc while covered":             {action.Delete, []Input{covered(key(KeyEscape, 800))}, Answer{Decision: Denied, Device: "keyboard"}},
		"purchase, Alt+A twice":         {action.Purchase, []Input{key(KeyAltA, 800), key(KeyAltA, 900)}, unanswered},
		"permission, click":             {action.Permission, []Input{down(onAllow, 800), up(onAllow, 900)}, unanswered},
		"purchase, tick alone":          {action.Purchase, []Input{key(KeyAltC, 800)}, unanswered},
		"purchase, ticked":              {action.Purchase, []Input{key(KeyAltC, 800), key(KeyAltA, 900)}, byKey},
		"permission, ticked by mouse":   {action.Permission, []Input{down(onBox, 800), up(onBox, 810), key(KeyAltA, 900)}, byKey},
		"purchase, ticked while dead":   {action.Purchase, []Input{key(KeyAltC, 699), key(KeyAltA, 900)}, unanswered},
		"purchase, ticked when covered": {action.Purchase, []Input{covered(key(KeyAltC, 800)), key(KeyAltA, 900)}, unanswered},
		"purchase, unticked":            {action.Purchase, []Input{key(KeyAltC, 800), key(KeyAltC, 850), key(KeyAltA, 900)}, unanswered},
	} {
		r := newRules(action.Send, c.class)
		for _, in := range c.inputs {
			r.Handle(in)
		}
		if got, done := r.Result(after(60000)); !done || got != c.want {
			t.Errorf("%s: got %v, %v; want %v", name, got, done, c.want)
		}
	}
}

func TestNothingAllowsBeforeTheCardIsShown(t *testing.T) {
	r := newRules()
	r.shownAt = time.Time{}
	r.Handle(key(KeyAltA, 5000))
	if got, done := r.Result(after(5000)); done {
		t.Errorf("got %v", got)
	}
}

func TestATimeoutComesOnTimeAndIsFinal(t *testing.T) {
	r := newRules()
	if got, done := r.Result(after(59999)); done {
		t.Fatalf("got %v with time left", got)
	}
	r.Result(after(60000))
	r.Handle(key(KeyAltA, 59999))
	if got, done := r.Result(after(60001)); !done || got.Decision != TimedOut {
		t.Errorf("got %v, %v", got, done)
	}
}

func TestTheFurtherAnswersCountOnlyWhereOffered(t *testing.T) {
	plain := Request{Classes: []action.Class{action.Delete}, Timeout: time.Minute}
	offering := plain
	offering.CanStop, offering.Mandate, offering.HaltHotkey = true, "it delete things", action.Chord{Key: "Pause"}
	purchase := offering
	purchase.Classes = []action.Class{action.Purchase}
	stop, mandate, halt := Answer{Decision: Denied, Stop: true}, Answer{Decision: Allowed, Mandate: true}, Answer{Decision: Denied, Halt: true}
	for name, c := range map[string]struct {
		request Request
		input   Input
		word    string
		want    Answer
	}{
		"stop":                   {offering, covered(key(KeyAltS, 0)), "stop", stop},
		"mandate":                {offering, key(KeyAltM, 700), "MANDATE", mandate},
		"halt":                   {offering, covered(key(KeyHalt, 0)), "halt", halt},
		"mandate while dead":     {offering, key(KeyAltM, 699), "", Answer{}},
		"mandate while covered":  {offering, covered(key(KeyAltM, 800)), "", Answer{}},
		"mandate for a purchase": {purchase, key(KeyAltM, 800), "agree\rmandate", Answer{}},
		"stop, not offered":      {plain, key(KeyAltS, 800), "stop", Answer{}},
		"mandate, not offered":   {plain, key(KeyAltM, 800), "mandate", Answer{}},
		"halt, not offered":      {plain, key(KeyHalt, 800), "halt", Answer{}},
	} {
		card, terminal := NewRules(c.request), NewTextPrompt(c.request)
		card.shownAt, c.input.Device = epoch, ""
		card.Handle(c.input)
		terminal.Shown(epoch)
		for _, char := range c.word + "\r" {
			terminal.Type(char, "", after(800))
		}
		onCard, _ := card.Result(after(60000))
		if typed, _ := terminal.Result(after(60000)); onCard != c.want || typed != c.want {
			t.Errorf("%s: the card gives %+v and the terminal %+v", name, onCard, typed)
		}
	}
}
