//go:build !darwin || cgo

package card

import (
	"crypto/sha256"
	"fmt"
	"image"
	"strings"
	"testing"
	"time"
	"unicode"

	"guard/confirm"
	"guard/internal/safetext"
)

// scales are those of 72 to 288 dpi, and of a card that had to shrink.
func scales() []float32 {
	if testing.Short() {
		return []float32{0.45, 1, 1.25}
	}
	return []float32{0.45, 0.6, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3}
}

func lookOf(picture *image.RGBA) [sha256.Size]byte { return sha256.Sum256(picture.Pix) }

func TestEveryCharacterLeavesItsOwnInkOnEveryLine(t *testing.T) {
	characters := []rune("ÉÈÊẤẦÅÇ" + safetext.Space + safetext.LineEnd)
	for r := ' '; r <= '~'; r++ {
		characters = append(characters, r)
	}
	for _, st := range []style{commandStyle, headlineStyle, factStyle} {
		for _, scale := range scales() {
			for row := range 3 {
				seen := map[[sha256.Size]byte]rune{}
				for _, r := range characters {
					lines := []string{"g", "g", "g"}
					lines[row] = string(r)
					var s sheet
					bottom := s.paragraph(st, lines, panelPaddingX, panelPaddingY, 2*st.size)
					picture := image.NewRGBA(box{0, 0, 3 * st.size, bottom + panelPaddingY}.pixels(scale))
					for _, line := range s.lines {
						line.draw(picture, scale)
					}
					look := lookOf(picture)
					if other, alike := seen[look]; alike {
						t.Errorf("size %v, scale %v, line %d: %q looks like %q", st.size, scale, row+1, r, other)
					}
					seen[look] = r
				}
			}
		}
	}
}

func expectDistinct(t *testing.T, where string, texts []string, room image.Point, scale float32, with func(string) confirm.Request) {
	t.Helper()
	seen := map[[sha256.Size]byte]string{}
	for _, text := range texts {
		look := lookOf(NewPrompt(with(text), room, scale).Draw(epoch)[0])
		if other, alike := seen[look]; alike {
			t.Errorf("%s at scale %v: %+q looks like %+q", where, scale, text, other)
		}
		seen[look] = text
	}
}

func running(command string) confirm.Request {
	return confirm.Request{Operation: "Run a command", Command: command, Timeout: time.Minute}
}

func TestAnUnderscoreIsDrawnAtEveryScaleAndShrink(t *testing.T) {
	texts := []string{"rm -r old_build", "rm -r old build"}
	for _, scale := range scales() {
		expectDistinct(t, "a command", texts, image.Pt(3800, 2100), scale, running)
	}
	for _, room := range []image.Point{{620, 460}, {780, 580}, {1000, 740}} {
		expectDistinct(t, fmt.Sprint("a long command in ", room), texts, room, 1, func(text string) confirm.Request {
			return running(strings.Repeat("echo some more words\n", 270) + text)
		})
	}
}

func TestTextsThatDifferLookDifferentAnywhereOnTheCard(t *testing.T) {
	texts := []string{
		"a copy", "a_copy", "a  copy", "a   copy", "a copy ", " a copy", "a\u00a0copy", "a\u2009copy", "a\tcopy", "a\ncopy", "a co\u200bpy", "a␣␣copy",
		"a c\u043epy", "a c\u03bfpy", "a \u0441\u043e\u0440\u0443", "\u0430 copy", "a co‹U+200B›py", "a-b", "a\u2010b", "fix", "\ufb01x",
		"café", "cafe\u0301", "дом", "дoм", `"a"`, "“a”", "\U000e0041", "\U0001e900", "\U0001e901",
	}
	for where, set := range map[string]func(*confirm.Request, string){
		"a command": func(r *confirm.Request, text string) { r.Command = text },
		"a label":   func(r *confirm.Request, text string) { r.Target.Name = text },
		"a title":   func(r *confirm.Request, text string) { r.Window = text },
		"an object": func(r *confirm.Request, text string) { r.Object = text },
	} {
		with := func(text string) confirm.Request {
			r := confirm.Request{Operation: "Click", Timeout: time.Minute}
			set(&r, text)
			return r
		}
		expectDistinct(t, where, texts, roomy, 1, with)
	}
}

func TestALongDirectoryKeepsItsMiddle(t *testing.T) {
	expectDistinct(t, "a directory", []string{"live", "test"}, roomy, 1, func(text string) confirm.Request {
		r := running("rm -r data")
		r.Window = strings.Repeat("/projects", 16) + "/" + text + strings.Repeat("/deeper", 12)
		return r
	})
}

func TestASpaceAtALineBreakIsNotLost(t *testing.T) {
	for length := 40; length < 70; length++ {
		head := strings.Repeat("x", length)
		spaced, joined := bodyStyle.wrap(head+" yyy", 400), bodyStyle.wrap(head+"yyy", 400)
		if fmt.Sprintf("%q", spaced) == fmt.Sprintf("%q", joined) {
			t.Errorf("with and without a space the lines are %q", spaced)
		}
	}
}

func TestACommandToLaunchIsNeverShortened(t *testing.T) {
	r := confirm.Request{Operation: "Launch", Object: strings.Repeat("a\u00a0\u2010", 133), Timeout: time.Minute}
	var onCard string
	for _, line := range fitCard(r, image.Pt(620, 300), 1).body.lines {
		onCard += line.text
	}
	for _, got := range []string{onCard, strings.Join(confirm.NewTextPrompt(r).Lines(), "")} {
		if !strings.Contains(got, strings.Repeat("a⍽‹U+2010›", 133)) {
			t.Errorf("got %q", got)
		}
	}
}

// The fonts themselves say which characters need spelling out.
func TestNoCharacterOfTheFontsPassesForAnASCIIOne(t *testing.T) {
	for _, c := range []struct {
		st    style
		spell func(string, func(rune) bool) string
	}{{commandStyle, safetext.Verbatim}, {bodyStyle, safetext.Name}, {strongStyle, safetext.Name}} {
		ascii := map[[sha256.Size]byte]rune{}
		for r := ' '; r <= 0xffff; r++ {
			if !has(c.st.face().Face, r) || r > unicode.MaxASCII && c.spell(string(r), drawable) != string(r) {
				continue
			}
			line, picture := c.st.text(string(r)), image.NewRGBA(image.Rect(0, 0, 30, 30))
			line.at = box{5, 5, 100, 20}
			line.draw(picture, 1)
			if r <= unicode.MaxASCII {
				ascii[lookOf(picture)] = r
			} else if twin, alike := ascii[lookOf(picture)]; alike {
				t.Errorf("%#U is drawn like %q", r, twin)
			}
		}
	}
}
