package action

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// This file holds the spellings of keys that ParseChord accepts.

func foldKeyName(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "_", ""), " ", "")
}

var modifierNames = sync.OnceValue(func() map[string]Modifiers {
	return invert(map[Modifiers]string{
		Ctrl:  "ctrl control ctl control_l control_r ctrll ctrlr controlleft controlright ctrlleft ctrlright leftctrl rightctrl leftcontrol rightcontrol lctrl rctrl controlormeta",
		Alt:   "alt altl altr altleft altright leftalt rightalt lalt ralt option opt optionleft optionright",
		Shift: "shift shiftl shiftr shiftleft shiftright leftshift rightshift lshift rshift",
		Super: "super superl superr win windows meta metal metar metaleft metaright winleft winright lwin rwin leftsuper rightsuper os",
		Cmd:   "cmd command cmdl cmdr commandleft commandright",
	})
})

var keyNames = sync.OnceValue(func() map[string]string {
	return withNumberedKeys(invert(map[string]string{
		"Return":      "return enter kpenter numpadenter linefeed",
		"Escape":      "escape esc",
		"Tab":         "tab kptab",
		"space":       "space spacebar kpspace",
		"BackSpace":   "backspace",
		"Delete":      "delete del kpdelete forwarddelete",
		"Insert":      "insert ins kpinsert",
		"Home":        "home kphome",
		"End":         "end kpend",
		"Page_Up":     "pageup pgup prior kppageup kpprior",
		"Page_Down":   "pagedown pgdn pgdown next kppagedown kpnext",
		"Left":        "left arrowleft leftarrow kpleft",
		"Right":       "right arrowright rightarrow kpright",
		"Up":          "up arrowup uparrow kpup",
		"Down":        "down arrowdown downarrow kpdown",
		"Menu":        "menu contextmenu apps",
		"Print":       "print printscreen prtsc prtscr prntscrn",
		"Pause":       "pause break",
		"Caps_Lock":   "capslock",
		"Num_Lock":    "numlock",
		"Scroll_Lock": "scrolllock", "Help": "help", "Undo": "undo", "Redo": "redo",

		"XF86Back": "xf86back browserback", "XF86Forward": "xf86forward browserforward", "XF86Reload": "xf86reload xf86refresh browserrefresh",
		"XF86AudioMute": "xf86audiomute audiovolumemute volumemute", "XF86AudioPlay": "xf86audioplay mediaplaypause playpause",
		"XF86AudioLowerVolume": "xf86audiolowervolume audiovolumedown volumedown", "XF86AudioStop": "xf86audiostop mediastop",
		"XF86AudioRaiseVolume": "xf86audioraisevolume audiovolumeup volumeup",
		"XF86AudioPrev":        "xf86audioprev mediatrackprevious prevtrack", "XF86AudioNext": "xf86audionext mediatracknext nexttrack",

		"!": "exclam", `"`: "quotedbl", "#": "numbersign", "$": "dollar", "%": "percent", "&": "ampersand",
		"'": "apostrophe quote quoteright", "(": "parenleft", ")": "parenright", "*": "asterisk kpmultiply numpadmultiply multiply",
		"+": "plus kpadd numpadadd add", ",": "comma kpseparator separator", "-": "minus hyphen dash kpsubtract numpadsubtract subtract", ".": "period dot kpdecimal numpaddecimal decimal",
		"/": "slash kpdivide numpaddivide divide", ":": "colon", ";": "semicolon", "<": "less", "=": "equal equals kpequal",
		">": "greater", "?": "question", "@": "at", "[": "bracketleft", `\`: "backslash", "]": "bracketright",
		"^": "asciicircum caret", "_": "underscore", "`": "grave backquote backtick quoteleft", "{": "braceleft", "|": "bar pipe",
		"}": "braceright", "~": "asciitilde tilde",
	}))
})

func invert[T comparable](spellings map[T]string) map[string]T {
	byName := map[string]T{}
	for value, names := range spellings {
		for name := range strings.FieldsSeq(names) {
			byName[foldKeyName(name)] = value
		}
	}
	return byName
}

func withNumberedKeys(names map[string]string) map[string]string {
	for n := range 10 {
		for _, prefix := range []string{"kp", "numpad", "num", "digit"} {
			names[prefix+strconv.Itoa(n)] = strconv.Itoa(n)
		}
	}
	for letter := 'a'; letter <= 'z'; letter++ {
		names["key"+string(letter)] = string(letter)
	}
	for n := 1; n <= 35; n++ {
		names["f"+strconv.Itoa(n)] = "F" + strconv.Itoa(n)
	}
	return names
}

// latin1Names are X's names for U+00A1 to U+00FF, in order. Case tells capitals from small letters.
const latin1Names = `exclamdown cent sterling currency yen brokenbar section diaeresis copyright ordfeminine guillemotleft notsign hyphen
registered macron degree plusminus twosuperior threesuperior acute mu paragraph periodcentered cedilla onesuperior masculine
guillemotright onequarter onehalf threequarters questiondown Agrave Aacute Acircumflex Atilde Adiaeresis Aring AE Ccedilla
Egrave Eacute Ecircumflex Ediaeresis Igrave Iacute Icircumflex Idiaeresis ETH Ntilde Ograve Oacute Ocircumflex Otilde
Odiaeresis multiply Oslash Ugrave Uacute Ucircumflex Udiaeresis Yacute THORN ssharp agrave aacute acircumflex atilde
adiaeresis aring ae ccedilla egrave eacute ecircumflex ediaeresis igrave iacute icircumflex idiaeresis eth ntilde ograve
oacute ocircumflex otilde odiaeresis division oslash ugrave uacute ucircumflex udiaeresis yacute thorn ydiaeresis`

// cyrillicNames follow "Cyrillic_", for U+0430 to U+0451.
const cyrillicNames = "a be ve ghe de ie zhe ze i shorti ka el em en o pe er es te u ef ha tse che sha shcha hardsign yeru softsign e yu ya - io"

// characterNamed reads X's names for characters: "eacute", "Cyrillic_zhe", "U20AC" and "0x10020ac".
func characterNamed(name string) (rune, bool) {
	const unicodeKeysyms = 0x01000000
	switch name {
	case "EuroSign":
		return '€', true
	case "hyphen", "multiply":
		return 0, false // people mean - and *, not the soft hyphen and ×
	}
	if i := slices.Index(strings.Fields(latin1Names), name); i >= 0 {
		return 0xa1 + rune(i), true
	}
	if letter, ok := strings.CutPrefix(name, "Cyrillic_"); ok {
		i := slices.Index(strings.Fields(cyrillicNames), strings.ToLower(letter))
		if letter == strings.ToUpper(letter) {
			return unicode.ToUpper('а' + rune(i)), i >= 0
		}
		return 'а' + rune(i), i >= 0
	}
	if digits, ok := strings.CutPrefix(name, "U"); ok && len(digits) >= 4 {
		n, err := strconv.ParseUint(digits, 16, 21)
		return rune(n), err == nil
	}
	if digits, ok := strings.CutPrefix(name, "0x"); ok {
		n, err := strconv.ParseUint(digits, 16, 25)
		return rune(n &^ unicodeKeysyms), err == nil && (n <= unicode.MaxLatin1 || n >= unicodeKeysyms)
	}
	return 0, false
}
