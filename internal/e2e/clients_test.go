package e2e

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"guard/internal/testdesk"
)

var realClients = []string{"xdotool", "nut.js", "computer-use-mcp"}

// driver is drive.mjs under guard run.
type driver struct {
	*resident
	out string
}

func (s *session) drive(client string) *driver {
	s.Helper()
	modules, err := filepath.EvalSymlinks(s.testdata("node/node_modules"))
	s.must(err)
	d := &driver{out: s.TempDir()}
	d.resident = s.reside(guardBinary, "run", "--read", s.testdata("node"), "--read", modules, "--write", d.out, "--", "node", s.testdata("node/drive.mjs"), client)
	return d
}

func (d *driver) begin(step string, args ...any) {
	d.Helper()
	line := []any{step}
	for _, arg := range args {
		if point, ok := arg.(image.Point); ok {
			line = append(line, point.X, point.Y)
		} else {
			line = append(line, arg)
		}
	}
	encoded, err := json.Marshal(line)
	d.must(err)
	d.say(string(encoded))
}

// do makes a step that must need no prompt.
func (d *driver) do(step string, args ...any) {
	d.Helper()
	d.begin(step, args...)
	d.await("the step to end", func() bool { return d.hasSpoken() || d.program.Ended() || d.person.PromptShowing() })
	if d.person.PromptShowing() {
		d.Fatalf("%s %v prompted", step, args)
	}
	d.expect("done")
}

// slowly makes a step, and allows each of its prompts after five seconds.
func (d *driver) slowly(step string, args ...any) {
	d.Helper()
	d.begin(step, args...)
	for asked := false; ; asked = true {
		d.await("a prompt", func() bool { return d.hasSpoken() || d.person.PromptShowing() })
		if d.hasSpoken() && !asked {
			d.Fatalf("%s did not ask", step)
		} else if d.hasSpoken() {
			break
		}
		time.Sleep(5 * time.Second) // the delay is what is being tested
		d.must(d.person.Allow(d.patiently()))
	}
	d.expect("done")
}

func TestRealClientsWorkBehindTheRelay(t *testing.T) {
	t.Parallel()
	for _, client := range realClients {
		t.Run(client, func(t *testing.T) {
			s := newSession(t)
			file := s.write("words.txt", "alpha beta\ngamma\n"+strings.Repeat("filler\n", 200))
			s.launch("mousepad", file)
			s.awaitActive("words.txt")
			area := s.find("words.txt", "text", "")
			firstLine, secondLine := area.Box().Min.Add(image.Pt(12, 8)), area.Box().Min.Add(image.Pt(4, 25))
			text := "Привет, Spaß É 日本語 🙂!"
			if client == "nut.js" {
				text = "Plain Text 42" // it can type only what is on the keyboard
			}
			d := s.drive(client)

			d.do("double", firstLine)
			d.do("type", text)
			d.do("drag", secondLine.Add(image.Pt(300, 0)), secondLine)
			d.do("type", "dragged")
			d.do("scroll", area.Centre(), 4)
			d.do("click", firstLine.Add(image.Pt(200, 4)))
			d.do("key", "shift+Home")
			d.do("type", "scrolled")
			d.do("key", "ctrl+s")
			want := regexp.MustCompile(fmt.Sprintf("^%s beta\ndragged\n(filler\n){3,}scrolled\n(filler\n)+$", text))
			if testdesk.Await("", func() bool { return want.MatchString(s.read(file)) }) != nil {
				t.Fatalf("the file holds %.300q", s.read(file))
			}
			d.expectScreenshot(area.Centre().Add(image.Pt(100, 0)))

			dialog := s.question("Confirm")
			d.begin("click", dialog.delete.Centre())
			_, err := s.person.AwaitPrompt(s.patiently())
			s.must(err)
			if d.hasSpoken() {
				t.Error("the client did not wait for the answer")
			}
			s.must(s.person.Deny(s.patiently()))
			d.awaitComplaint("refused (user_denied): click push button “Delete” in zenity")
			// Only xdotool, which would exit anyway, is sent the error that ends a client.
			if got := d.hear(); strings.HasPrefix(got, "failed") != (client == "xdotool") {
				t.Errorf("the refused step gave %q", got)
			}
			s.expectKept(dialog.file)
			d.begin("key", "alt+d")
			s.must(s.person.Allow(s.patiently()))
			d.expect("done")
			s.awaitGone(dialog.file)
		})
	}
}

// expectScreenshot compares the client's screenshot with the screen, at a point of a window and at a corner.
func (d *driver) expectScreenshot(inWindow image.Point) {
	d.Helper()
	path := filepath.Join(d.out, "screen.png")
	d.do("screenshot", path)
	file, err := os.Open(path)
	d.must(err)
	defer file.Close()
	got, err := png.Decode(file)
	d.must(err)
	want, err := d.person.Screenshot()
	d.must(err)
	colour := func(of image.Image, at image.Point) string {
		c := color.NRGBAModel.Convert(of.At(at.X, at.Y)).(color.NRGBA)
		// The bare root is transparent black, for which a palette keeps any colour.
		if _, paletted := of.(*image.Paletted); paletted && c.A == 0 {
			c = color.NRGBA{}
		}
		return fmt.Sprint(c.R, c.G, c.B) // nut.js leaves alpha as the server gave it
	}
	corner := want.Bounds().Max.Sub(image.Pt(2, 2))
	if got.Bounds() != want.Bounds() || colour(got, inWindow) != colour(want, inWindow) || colour(got, corner) != colour(want, corner) || colour(got, corner) == colour(got, inWindow) {
		d.Errorf("the screenshot, of %v, has %s and %s, and the screen %s and %s", got.Bounds(), colour(got, inWindow), colour(got, corner), colour(want, inWindow), colour(want, corner))
	}
}

func TestAGestureSurvivesASlowAnswer(t *testing.T) {
	t.Parallel()
	for _, client := range realClients {
		t.Run(client, func(t *testing.T) {
			s := newSession(t)
			m := s.thunar()
			file, folder := m.icon("notes.txt"), m.icon("Archive")
			d := s.drive(client)
			s.setPolicy("[[rule]]\neffect = \"ask\"\napp = \"thunar\"\n")
			d.slowly("drag", file, folder)
			s.awaitContent(filepath.Join(m.dir, "Archive", "notes.txt"), "notes")

			d.slowly("double", folder)
			s.awaitActive("Archive")
		})
	}
}
