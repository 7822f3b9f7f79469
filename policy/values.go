package policy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"guard/action"
	"guard/internal/safetext"
	"guard/risk"
)

const maxQuoted = 60 // characters

func (s setting) quotedText() (string, error) {
	if s.kind != unstable.String {
		return "", s.errorf("%s must be one string in quotes", s.key)
	}
	return s.trimmed(), nil
}

func (s setting) mustBe(wanted string) error {
	return s.errorf("%s is %s, but must be %s", s.key, safetext.Quote(s.text, maxQuoted), wanted)
}

func oneOf[T ~string](s setting, choices ...T) (T, error) {
	text, err := s.quotedText()
	if err != nil {
		return "", err
	}
	if choice := T(strings.ToLower(text)); slices.Contains(choices, choice) {
		return choice, nil
	}
	var names []string
	for _, choice := range choices {
		names = append(names, string(choice))
	}
	return "", s.mustBe("one of " + strings.Join(names, ", "))
}

func (s setting) boolean() (bool, error) {
	if s.kind != unstable.Bool {
		return false, s.errorf("%s must be true or false, without quotes", s.key)
	}
	return s.text == "true", nil
}

func (s setting) count() (int, error) {
	n, err := strconv.ParseUint(s.text, 0, 31)
	if s.kind != unstable.Integer || err != nil {
		return 0, s.mustBe("a whole number from 0 up, without quotes")
	}
	return int(n), nil
}

func (s setting) hotkey() (action.Chord, error) {
	chord, err := action.ParseChord(s.text)
	if s.kind != unstable.String || err != nil || chord.Key == "" || chord.Types() {
		return action.Chord{}, s.mustBe(`a key that types nothing, such as "ctrl+alt+Escape"`)
	}
	return chord, nil
}

var spaceBeforeUnit = regexp.MustCompile(`\s+([a-z])`)

func (s setting) duration() (time.Duration, error) {
	d, err := time.ParseDuration(spaceBeforeUnit.ReplaceAllString(strings.ToLower(strings.TrimSpace(s.text)), "$1"))
	if s.kind != unstable.String || err != nil || d <= 0 {
		return 0, s.mustBe(`a time above zero with its unit, in quotes, such as "10s" or "500ms"`)
	}
	return d, nil
}

var displayName = regexp.MustCompile(`^[[:graph:]]*:\d+(\.\d+)?$`)

func (s setting) display() (string, error) {
	text, err := s.quotedText()
	if text != "" && !displayName.MatchString(text) {
		return "", s.mustBe(`an X display, such as ":1"`)
	}
	return text, err
}

func (s setting) trimmed() string { return strings.TrimSpace(s.text) }

func (s setting) name() (string, error) {
	text, err := s.quotedText()
	app := FoldName(text)
	switch {
	case err == nil && app == "":
		return "", s.mustBe("a program's name as the audit log shows it")
	case strings.Contains(app, "://"):
		return "", s.mustBe("a program's name, such as the browser's; only a mandate can name a site, as its origin")
	}
	return app, err
}

// app is name for what loosens.
func (s setting) app() (string, error) {
	app, err := s.name()
	if strings.ContainsAny(app, "*?/") {
		return "", s.mustBe("one program's name as the audit log shows it; only a forbid or ask rule may have a wildcard or a folder")
	}
	return app, err
}

func (s setting) label() (string, error) {
	text, err := s.quotedText()
	label := risk.Label(text)
	if err == nil && label == "" {
		return "", s.mustBe("the words on a control")
	}
	return label, err
}
