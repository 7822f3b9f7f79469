package action

import (
	"strconv"
	"strings"
)

var keyNameSeparators = strings.NewReplacer("_", "", " ", "")

func foldKeyName(name string) string {
	return keyNameSeparators.Replace(strings.ToLower(name))
}

var modifierNames = invert(map[Modifiers]string{
	Ctrl:  "ctrl control ctl control_l control_r ctrll ctrlr controlleft controlright ctrlleft ctrlright",
	Alt:   "alt altl altr altleft altright option opt",
	Shift: "shift shiftl shiftr shiftleft shiftright",
	Super: "super superl superr win windows meta metal metar metaleft metaright",
	Cmd:   "cmd command",
})

var keyNames = withNumberedKeys(invert(map[string]string{
	"Return":    "return enter kpenter numpadenter linefeed",
	"Escape":    "escape esc",
	"Tab":       "tab kptab",
	"space":     "space spacebar kpspace",
	"BackSpace": "backspace",
	"Delete":    "delete del kpdelete forwarddelete",
	"Insert":    "insert ins kpinsert",
	"Home":      "home kphome",
	"End":       "end kpend",
	"Page_Up":   "pageup pgup prior kppageup kpprior",
	"Page_Down": "pagedown pgdn pgdown next kppagedown kpnext",
	"Left":      "left arrowleft leftarrow kpleft",
	"Right":     "right arrowright rightarrow kpright",
	"Up":        "up arrowup uparrow kpup",
	"Down":      "down arrowdown downarrow kpdown",
	"Menu":      "menu contextmenu apps",
	"Print":     "print printscreen prtsc",
	"Pause":     "pause break",
	"Caps_Lock": "capslock",
	"Num_Lock":  "numlock",

	"!": "exclam", `"`: "quotedbl", "#": "numbersign", "$": "dollar", "%": "percent", "&": "ampersand",
	"'": "apostrophe quote", "(": "parenleft", ")": "parenright", "*": "asterisk kpmultiply",
	"+": "plus kpadd", ",": "comma", "-": "minus hyphen dash kpsubtract", ".": "period dot kpdecimal",
	"/": "slash kpdivide", ":": "colon", ";": "semicolon", "<": "less", "=": "equal equals kpequal",
	">": "greater", "?": "question", "@": "at", "[": "bracketleft", `\`: "backslash", "]": "bracketright",
	"^": "asciicircum caret", "_": "underscore", "`": "grave backquote", "{": "braceleft", "|": "bar pipe",
	"}": "braceright", "~": "asciitilde tilde",
}))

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
		names["kp"+strconv.Itoa(n)] = strconv.Itoa(n)
	}
	for n := 1; n <= 24; n++ {
		names["f"+strconv.Itoa(n)] = "F" + strconv.Itoa(n)
	}
	return names
}
