package e2e

import (
	"errors"
	"image"
	"strings"
	"testing"
	"time"

	"guard/action"
	"guard/internal/testdesk"
)

// eventPad names its text area after the last events that it got, and how far and how low a drag went.
const eventPad = `<textarea id=pad aria-label=Pad style="position: fixed; inset: 0; width: 100%; height: 100%"></textarea><script>
	let seen = [], low = 0, from
	const tell = (e, what) => { seen.push(['ctrl', 'alt', 'shift'].filter(m => e[m + 'Key']).map(m => m + '+').join('') + what); pad.ariaLabel = 'Pad ' + seen.slice(-3).join(' ') }
	onmousedown = e => { low = 0; from = e; tell(e, 'down' + e.button + 'x' + e.detail) }
	onmousemove = e => { if (e.buttons) low = Math.max(low, e.screenY - from.screenY) }
	onmouseup = e => { e.preventDefault(); tell(e, 'up' + e.button + (low ? '@' + (e.screenX - from.screenX) + ',' + (e.screenY - from.screenY) + 'via' + low : '')) }
	addEventListener('wheel', e => { e.preventDefault(); tell(e, 'wheel') }, {passive: false})
	onkeyup = e => tell(e, e.key)
</script>`

func TestEveryGestureArrivesAsProposed(t *testing.T) {
	s := newSession(t)
	p := s.chromium(eventPad)
	pad, g := p.control("entry", "Pad"), s.link()
	at := image.Pt(200, 250)
	// It is long, since a busy browser skips to the pointer's latest place.
	var detour []image.Point
	for x := range 200 {
		detour = append(detour, image.Pt(100+x, 330))
	}
	for _, c := range []struct {
		action.Action
		want string
	}{
		{action.Action{Op: action.TripleClick, At: at}, "up0 down0x3 up0"},
		{action.Action{Op: action.MiddleClick, At: at}, "down1x1 up1"},
		{action.Action{Op: action.BackClick, At: at}, "down3x1 up3"},
		{action.Action{Op: action.ForwardClick, At: at}, "down4x1 up4"},
		{action.Action{Op: action.Click, At: at, Held: action.Ctrl | action.Shift}, "ctrl+shift+up0 ctrl+Shift Control"},
		{action.Action{Op: action.Scroll, At: at, Notches: image.Pt(0, 1), Held: action.Shift}, "shift+wheel Shift"},
		{action.Action{Op: action.Drag, At: image.Pt(100, 200), Via: &detour, To: image.Pt(300, 210), Held: action.Shift}, "shift+down0x1 shift+up0@200,10via130 Shift"},
		{s.keyAction("ctrl+shift"), "ctrl+Shift Control"},
	} {
		g.send(c.Action)
		if testdesk.Await("", func() bool { return strings.HasSuffix(pad.Name(), c.want) }) != nil {
			t.Fatalf("%s gave %q, want %q", c.Op, pad.Name(), c.want)
		}
	}
	if _, err := g.Do(t.Context(), action.Action{Op: action.Drag, At: at, Via: &[]image.Point{{5000, 1}}, To: at}); !errors.Is(err, action.ErrInvalid) {
		t.Errorf("a waypoint off the screen gave %v", err)
	}

	s.setLayouts("de,ru", "")
	const text = "yz@€^é Привет 日本"
	g.send(action.Action{Op: action.Type, Text: text})
	s.await("the text to read back", func() bool { return pad.Text() == text })
	if n := s.syntheticDown(); n > 0 {
		t.Errorf("%d keys or buttons are down", n)
	}
}

func TestAHeldKeyRepeatsOnlyWhereThatIsOrdinary(t *testing.T) {
	s := newSession(t)
	s.zenity("Name", "--entry")
	field, g := s.find("Name", "text", ""), s.link()
	held := func(key string, hold time.Duration) action.Action {
		a := s.keyAction(key)
		a.Hold = hold
		return a
	}
	g.send(held("a", 3*time.Second))
	s.await("the key to have repeated", func() bool { return strings.HasPrefix(field.Text(), "aaa") })

	g.send(s.keyAction("ctrl+a"))
	g.send(action.Action{Op: action.Type, Text: "abc"})
	g.send(held("BackSpace", time.Minute))
	g.send(action.Action{Op: action.Type, Text: "!"})
	if got := field.Text(); got != "ab!" {
		t.Errorf("the field holds %q", got)
	}

	done := g.begin(t.Context(), held("b", 90*time.Second))
	s.await("the key to repeat", func() bool { return strings.Contains(field.Text(), "bb") })
	s.tool("xdotool", "getactivewindow", "windowminimize")
	if got := g.finish(done); got.Reason != action.WindowChanged && got.Reason != action.TargetChanged || got.Delivery != action.DeliveryUncertain || s.syntheticDown() > 0 {
		t.Errorf("got %+v, with %d keys down", got, s.syntheticDown())
	}
}
