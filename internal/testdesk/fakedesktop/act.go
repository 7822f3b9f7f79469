package main

import (
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"time"
)

func (d *desk) act(line commandLine) (any, error) {
	for d.on("hang") {
		time.Sleep(10 * time.Millisecond)
	}
	data := object{"action": line.name, "disposition": object{"delivery": "delivered_unverified", "retry": "unsafe"}}
	switch line.name {
	case "press":
		d.press(line.args[0])
	case "mouse-click":
		return data, d.clickAt(line.flags["xy"])
	case "clipboard-set":
		return object{"type": "text"}, errors.Join(d.remove("clipboard.png"), os.WriteFile(d.path("clipboard"), []byte(line.args[0]), 0o600))
	case "clipboard-clear":
		return object{"cleared": true}, d.remove("clipboard", "clipboard.png")
	case "focus-window":
		return data, d.remove("switches/unfocused", "switches/greyed")
	case "close-app", "launch":
		d.Quit = line.name == "close-app"
	case "session":
		return object{"session_id": "run-1"}, nil
	case "cursor-overlay", "mouse-move", "mouse-wheel", "drag", "minimize":
	default:
		return data, d.actOnRef(line)
	}
	return data, nil
}

func (d *desk) actOnRef(line commandLine) error {
	if len(line.args) == 0 {
		return &failure{"INVALID_ARGS", "no ref"}
	}
	e, err := d.resolve(line, line.args[0])
	if err != nil {
		return err
	}
	switch line.name {
	case "click", "double-click", "triple-click", "toggle", "expand":
		return d.click(e)
	case "check", "uncheck":
		d.Sorted = line.name == "check"
	case "focus":
		d.Focus = e.id
	case "set-value", "type", "clear":
		return d.write(line, e)
	case "right-click":
		d.Overlay = "menu"
	case "select":
		return d.choose(e, line.args[1])
	case "collapse", "scroll", "scroll-to", "hover":
	default:
		return &failure{"INVALID_ARGS", "no such command"}
	}
	return nil
}

func (d *desk) write(line commandLine, e *element) error {
	switch {
	case e.role != "textfield", line.name == "set-value" && d.on("unwritable"):
		return &failure{"ACTION_FAILED", fmt.Sprintf("the element did not take %q", line.args[1:])}
	case line.name == "clear":
		d.Fields[e.id] = ""
	case line.name == "type":
		d.Fields[e.id] += line.args[1]
	default:
		d.Fields[e.id] = line.args[1]
	}
	return nil
}

func (d *desk) choose(e *element, option string) error {
	if e.id != "more" || !slices.Contains([]string{"Copy", "Delete", "Paste"}, option) {
		return &failure{"ELEMENT_NOT_FOUND", "no such option"}
	}
	return d.click(&element{id: strings.ToLower(option)})
}

func (d *desk) press(chord string) {
	d.Keys = append(d.Keys, chord)
	switch chord {
	case "cmd+v":
		d.paste()
	case "tab":
		d.Focus = map[string]string{"": "Search", "Search": "Comment", "Comment": "Search"}[d.Focus]
	case "escape":
		d.Overlay = ""
	}
}

func (d *desk) paste() {
	if text, err := os.ReadFile(d.path("clipboard")); err == nil && d.Focus != "" {
		d.Fields[d.Focus] += string(text)
	}
}

func (d *desk) clickAt(xy string) error {
	var point image.Point
	if _, err := fmt.Sscanf(xy, "%d,%d", &point.X, &point.Y); err != nil {
		return &failure{"INVALID_ARGS", "bad --xy"}
	}
	for _, e := range slices.Backward(d.window().flatten()) {
		if point.In(e.box) {
			return d.click(e)
		}
	}
	return nil
}
