package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"strings"
	"testing"

	"guard/action"
)

// sweepingGIF draws a thin line in another place each tenth of a second, and takes 8 s to come round.
func (s *session) sweepingGIF() string {
	var film gif.GIF
	for n := range 80 {
		frame := image.NewPaletted(image.Rect(0, 0, 160, 60), color.Palette{color.White, color.Black})
		for y := range 60 {
			frame.SetColorIndex(2*n, y, 1)
		}
		film.Image, film.Delay = append(film.Image, frame), append(film.Delay, 10)
	}
	var data bytes.Buffer
	s.must(gif.EncodeAll(&data, &film))
	return "data:image/gif;base64," + base64.StdEncoding.EncodeToString(data.Bytes())
}

// livelyPage has a Delete button at its top left. F9 turns its carousel, and each F8 makes the next of its other changes.
const livelyPage = `<style>body > * {position: absolute} i {display: inline-block; width: 10px; height: 10px; margin: 3px; border-radius: 50%%; background: #ccc}
	@keyframes turn {to {rotate: 1turn}} @keyframes blink {50%% {opacity: 0}}</style>
	<button onclick="did('delete')">Delete</button>
	<div style="left: 10px; top: 200px; width: 30px; height: 30px; border: 4px solid #ccc; border-top-color: blue; border-radius: 50%%; animation: turn .9s steps(12) infinite"></div>
	<i style="left: 90px; top: 210px; background: red; animation: blink 1s step-end infinite"></i>
	<img src="%s" style="left: 10px; top: 260px"> <canvas id=sum width=150 height=30 style="left: 10px; top: 350px"></canvas>
	<div style="left: 260px"><a href=/a><img alt=Sea width=280 height=140></a><a href=/b hidden><img alt=Sand width=280 height=140></a><br><i style="background: #333"></i><i></i></div>
	<video id=film muted autoplay width=260 height=180 style="left: 260px; top: 200px"></video> <b id=amount style="left: 300px; top: 260px">Pay 10.00</b>
	<canvas id=wave width=260 height=180 style="left: 570px; top: 200px"></canvas> <div id=row style="left: 600px; padding: 20px">Invoice 17</div>
	<script>
	slides = document.querySelectorAll('a'), dots = document.querySelectorAll('div i'), source = document.createElement('canvas')
	paint = (c, draw) => { g = c.getContext('2d'); g.clearRect(0, 0, 300, 300); draw(g); return c }
	fill = colour => g => { g.fillStyle = colour; g.fillRect(0, 0, 300, 300) }
	;['navy', 'orange'].forEach((colour, i) => slides[i].firstChild.src = paint(source, fill(colour)).toDataURL())
	write = text => paint(sum, g => g.fillText(text, 10, 20)); write('10.00')
	film.srcObject = source.captureStream(); n = 0
	timer = setInterval(() => {
		paint(source, fill('hsl(' + ++n * 37 + ' 90%% 70%%)'))
		paint(wave, g => { g.beginPath(); for (x = 0; x <= 260; x += 4) g.lineTo(x, 90 + 80 * Math.sin(x / 20 + n / 2)); g.stroke() })
	}, 80)
	turn = () => slides.forEach((slide, i) => dots[i].style.background = (slide.hidden = !slide.hidden) ? '' : '#333')
	rest = () => { clearInterval(timer); document.getAnimations().forEach(a => a.cancel()); document.images[0].remove() }
	changes = [() => amount.textContent = 'Pay 70.00', rest, () => write('70.00'), () => row.style.background = 'gold']
	addEventListener('keydown', e => e.key == 'F8' && (changes.shift()(), did('F8')) || e.key == 'F9' && (turn(), did('F9')))
	</script>`

func TestPicturesFarFromTheTargetMayMoveAndTextMayNot(t *testing.T) {
	withEachBrowser(t, func(s *session, open func(string)) {
		site := s.serveLogged()
		open(site.put("shop", fmt.Sprintf(livelyPage, s.sweepingGIF())))
		s.awaitActive("At shop")
		button := s.find("At shop", "push button", "Delete")
		s.awaitName(button.Centre(), "Delete")
		press := func(key string) {
			before := site.asked("/did/" + key)
			s.tool("xdotool", "key", key)
			s.awaitDid(site, key, before+1)
		}
		allowAfter := func(key string) *run {
			r := s.propose("click", button).outlines()
			press(key)
			return r.allow()
		}
		s.landsDespiteMotion(func() *run { return s.propose("click", button) }, func() { press("F9") })
		s.awaitDid(site, "delete", 1)

		if got := allowAfter("F8").refused(action.ScreenChanged).decisive(); !strings.Contains(got.Message, "text") {
			s.Errorf("an amount changed over the video, and %s", got.Message)
		}
		press("F8")
		allowAfter("F8").refused(action.ScreenChanged) // an amount on a canvas
		allowAfter("F8").refused(action.ScreenChanged) // a row's highlight
		s.awaitDid(site, "delete", 1)
	})
}

// foldedPage has tools that show their labels under the pointer, and a menu that opens there.
const foldedPage = `<style>nav {position: absolute; right: 20px; text-align: right} nav a {display: block; height: 36px; white-space: nowrap}
	svg {vertical-align: middle} nav span, li ul {display: none} nav:hover span {display: inline-block} li {width: 100px} li:hover ul {display: block; position: absolute}</style>
	<nav><a href=/did/history title="Old revisions [o]" target=sink><span>Old revisions</span><svg width=28 height=28><circle r=20 /></svg></a>
	<a href=/did/delete title="Delete this page [d]" target=sink><span>Delete this page</span><svg width=28 height=28><circle r=20 /></svg></a>
	<a href=/did/help title="Help" target=sink><span>Erase everything</span><svg width=28 height=28><circle r=20 /></svg></a></nav>
	<ul><li><a href=/more>More</a><ul><li><a href=/did/remove target=sink>Remove</a></ul></ul><iframe name=sink hidden></iframe>`

func TestLinksThatUnfoldUnderThePointerCanBeClicked(t *testing.T) {
	withEachBrowser(t, func(s *session, open func(string)) {
		site := s.serveLogged()
		open(site.put("wiki", foldedPage))
		s.awaitActive("At wiki")
		history, remove, help := s.find("At wiki", "link", "Old revisions").Centre(), s.find("At wiki", "link", "Delete").Centre(), s.find("At wiki", "link", "Help").Centre()
		more := s.find("At wiki", "link", "More").Centre()
		fold := func() {
			s.quietly("move", more.Add(image.Pt(300, 200)))
			s.await("the tools to fold", func() bool { return s.showing("At wiki", "link", "Help") })
		}
		s.quietly("click", history)
		s.awaitDid(site, "history", 1)
		fold()
		s.approved("click", remove).judged(action.Delete, "Delete this page")
		s.awaitDid(site, "delete", 1)
		fold()
		s.propose("click", help).refused(action.TargetChanged)
		s.propose("click", help).deny().judged(action.Delete, "Erase everything")

		s.quietly("move", more)
		item := s.find("At wiki", "link", "Remove").Centre()
		s.quietly("move", item)
		s.approved("click", item)
		s.awaitDid(site, "remove", 1)
		if site.asked("/did/help") > 0 {
			s.Error("a label that nobody judged was clicked")
		}
	})
}
