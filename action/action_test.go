package action

import (
	"encoding/json"
	"errors"
	"image"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestEverySpellingOfAChordIsOneValue(t *testing.T) {
	for want, spellings := range map[string][]string{
		"alt+F4":         {"alt-f4", "Alt+F4", "ALT + F4", "F4+Alt_L", " option+f4 "},
		"ctrl+-":         {"ctrl+-", "ctrl--", "Control+minus", "ctrl + KP_Subtract"},
		"ctrl++":         {"ctrl++", "ctrl-+", "CTRL+plus", "++ctrl"},
		"Return":         {"Return", "return", "ENTER", "KP_Enter"},
		"shift+Delete":   {"SHIFT+DEL", "Shift_L+Delete", "shift+KP_Delete"},
		"ctrl+s":         {"CTRL+S", "Control_R+s"},
		"shift+a":        {"A", "shift+A"},
		"space":          {" ", "SPACE", "Space"},
		"ctrl+Page_Down": {"ctrl-page-down", "ctrl+PageDown", "ctrl+Page Down", "ctrl+Next"},
		"ctrl+ж":         {"ctrl+Ж"},
		"shift+Tab":      {"ISO_Left_Tab", "ShiftLeft+TAB"},
		"ctrl+é":         {"ctrl+eacute", "ctrl+Eacute", "ctrl+U00E9", "ctrl+0xe9"},
		"shift+ж":        {"Cyrillic_ZHE", "Ж", "U0416", "shift+Cyrillic_zhe"},
		"€":              {"EuroSign", "U20AC", "0x10020ac"},
		"ÿ":              {"ydiaeresis"},
		"ё":              {"Cyrillic_io"},
		"ctrl+a":         {"ControlLeft+KeyA", "ControlOrMeta+a"},
		"7":              {"Digit7", "Numpad7", "KP_7"},
		"*":              {"multiply", "NumpadMultiply"},
		"Caps_Lock":      {"CAPSLOCK", "caps-lock"},
		"XF86Back":       {"BrowserBack"},
		"ctrl+shift":     {"shift+ctrl", "Control_L+Shift_R"},
		"super":          {"Super_L", "win"},
	} {
		for _, spelling := range spellings {
			if got, err := ParseChord(spelling); err != nil || got.String() != want {
				t.Errorf("ParseChord(%q) = %q, %v; want %q", spelling, got, err, want)
			}
		}
	}
}

func TestBadChordsNameTheirCause(t *testing.T) {
	for spelling, cause := range map[string]string{
		"ctrl+NoSuchKey":         `"NoSuchKey"`,
		"U000A":                  "unknown key",
		"0xff0d":                 "unknown key",
		"ctrl+":                  "lacks a key",
		"":                       "lacks a key",
		"a+b":                    "two keys",
		"ctrl+a Return":          "unknown key",
		"ctrl+\x1b":              "unknown key",
		strings.Repeat("a", 101): "limit",
	} {
		if _, err := ParseChord(spelling); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("ParseChord(%q) = %v; want an error with %q", spelling, err, cause)
		}
	}
}

func FuzzParseChord(f *testing.F) {
	for _, seed := range []string{"ctrl++", "F4+Alt_L", "page-", "İ", "a+b", "- - -"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, spelling string) {
		chord, err := ParseChord(spelling)
		if err != nil {
			return
		}
		if again, err := ParseChord(chord.String()); err != nil || again != chord {
			t.Fatalf("%q parsed as %q, which reads back as %q, %v", spelling, chord, again, err)
		}
	})
}

func TestValidateRefusesWithoutQuotingText(t *testing.T) {
	nan := math.NaN()
	for cause, a := range map[string]Action{
		"unknown operation": {Op: "poke"},
		"between 0 and 1":   {Op: Click, Claim: Claim{Confidence: &nan}},
		"both are 0":        {Op: Scroll},
		"1000 notches":      {Op: Scroll, Notches: image.Pt(0, -1001)},
		"not canonical":     {Op: Key, Chord: Chord{Key: "enter"}},
		"U+0000":            {Op: Type, Text: "secret\x00"},
		"UTF-8":             {Op: Type, Text: "secret\xff"},
		"65536 characters":  {Op: Type, Text: strings.Repeat("secret", 11000)},
		"needs an app":      {Op: Launch, App: " "},
	} {
		err := a.Validate()
		if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v; want an error with %q", err, cause)
		}
	}
}

func TestStepsMakeAKeyOfEachControlCharacter(t *testing.T) {
	var got []string
	for _, step := range (Action{Op: Type, Text: "a b\r\nc\t\x03é\r"}).Steps() {
		got = append(got, string(step.Op)+" "+step.Text+step.Chord.String())
	}
	want := []string{"type a b", "key Return", "type c", "key Tab", "key ctrl+c", "type é", "key Return"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJSONCannotMarkACommandAsRelayed(t *testing.T) {
	var a Action
	if err := json.Unmarshal([]byte(`{"Op": "command", "Relayed": true}`), &a); err != nil || a != (Action{Op: Command}) {
		t.Errorf("got %+v, %v", a, err)
	}
}
