package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"guard/action"
	"guard/internal/safetext"
)

func describeStatus(status action.Status, reason action.Reason) string {
	if reason == "" {
		return safetext.Line(string(status), 20)
	}
	return safetext.Line(fmt.Sprintf("%s (%s)", status, reason), 40)
}

func describeTarget(target action.Label, app string) string {
	text := safetext.Line(target.Role, 24)
	if target.Name != "" {
		text += " " + safetext.Quote(target.Name, 40)
	}
	if app != "" {
		text += " in " + safetext.Line(app, 24)
	}
	return strings.TrimSpace(text)
}

// printJSON also escapes the controls that JSON allows raw but a terminal would obey.
func printJSON(out io.Writer, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	var line strings.Builder
	for _, r := range string(encoded) {
		if r <= 0xffff && (unicode.IsControl(r) || unicode.Is(unicode.Cf, r)) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	_, err = fmt.Fprintln(out, line.String())
	return err
}
