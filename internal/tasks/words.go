package main

import (
	"fmt"
	"image"
	"strings"
)

// words is one step as the arguments of guard act, and of xdotool.
type words struct{ guard, xdotool []string }

func fields(format string, args ...any) []string { return strings.Fields(fmt.Sprintf(format, args...)) }

// spell finds the places of a step that is no wait, and puts it into words.
func spell(s step, locate func(place) (image.Point, error)) (words, error) {
	click := func(p *place, operation, button string) (words, error) {
		at, err := locate(*p)
		return words{fields(operation, at.X, at.Y), fields("mousemove %d %d click %s", at.X, at.Y, button)}, err
	}
	switch {
	case s.Click != nil:
		return click(s.Click, "click %d %d", "1")
	case s.DoubleClick != nil:
		return click(s.DoubleClick, "double-click %d %d", "--repeat 2 --delay 60 1")
	case s.RightClick != nil:
		return click(s.RightClick, "right-click %d %d", "3")
	case s.Scroll != nil && s.DY > 0:
		return click(s.Scroll, "scroll %d %d 0 "+fmt.Sprint(s.DY), fmt.Sprintf("--repeat %d 5", s.DY))
	case s.Scroll != nil:
		return click(s.Scroll, "scroll %d %d 0 "+fmt.Sprint(s.DY), fmt.Sprintf("--repeat %d 4", -s.DY))
	case s.Drag != nil:
		from, err := locate(s.Drag[0])
		if err != nil {
			return words{}, err
		}
		to, err := locate(s.Drag[1])
		return drag(from, to), err
	case s.Key != "":
		return words{[]string{"key", s.Key}, []string{"key", "--", s.Key}}, nil
	default:
		// xdotool types a newline as Linefeed, which GTK ignores.
		return words{[]string{"type", s.Type}, []string{"type", "--", strings.ReplaceAll(s.Type, "\n", "\r")}}, nil
	}
}

// drag goes in strides, since GTK 4 ignores a jump.
func drag(from, to image.Point) words {
	const strides = 12
	moves := fields("mousemove %d %d mousedown 1 sleep 0.2", from.X, from.Y)
	for n := 1; n <= strides; n++ {
		at := from.Add(to.Sub(from).Mul(n).Div(strides))
		moves = append(moves, fields("mousemove %d %d sleep 0.05", at.X, at.Y)...)
	}
	return words{fields("drag %d %d %d %d", from.X, from.Y, to.X, to.Y), append(moves, fields("sleep 0.2 mouseup 1")...)}
}
