package session

import (
	"image"

	"guard/internal/desktop"
	"guard/policy"
)

// This file has the wire form of what the reading calls give.

type wireStatus struct {
	Mode    policy.Mode `json:"mode"`
	Width   int         `json:"width"`
	Height  int         `json:"height"`
	Pointer wirePoint   `json:"pointer"`
	Halted  bool        `json:"halted,omitempty"`
}

type wireListing struct {
	Window   wireWindow    `json:"window"`
	Menu     bool          `json:"menu,omitempty"`
	Controls []wireControl `json:"controls,omitempty"`
	Omitted  int           `json:"omitted,omitempty"`
	Blind    string        `json:"blind,omitempty"`
	Others   []wireWindow  `json:"others,omitempty"`
}

type wireWindow struct {
	App     string    `json:"app"`
	Title   string    `json:"title"`
	Focused bool      `json:"focused,omitempty"`
	At      wirePoint `json:"at,omitempty"`
}

type wireControl struct {
	Role   string    `json:"role"`
	Name   string    `json:"name,omitempty"`
	Value  string    `json:"value,omitempty"`
	States []string  `json:"states,omitempty"`
	At     wirePoint `json:"at,omitempty"`
}

func listingToWire(l desktop.Listing) *wireListing {
	optional := func(p *image.Point) wirePoint {
		if p == nil {
			return nil
		}
		return pointToWire(*p)
	}
	window := func(w desktop.ListedWindow) wireWindow { return wireWindow{w.App, w.Title, w.Focused, optional(w.At)} }
	control := func(c desktop.Control) wireControl {
		return wireControl{c.Role, c.Name, c.Value, c.States, optional(c.At)}
	}
	return &wireListing{window(l.Window), l.Menu, convertAll(l.Controls, control), l.Omitted, l.Blind, convertAll(l.Others, window)}
}

func (l *wireListing) listing() desktop.Listing {
	optional := func(p wirePoint) *image.Point {
		if at, ok := p.point(); ok {
			return &at
		}
		return nil
	}
	window := func(w wireWindow) desktop.ListedWindow {
		return desktop.ListedWindow{App: w.App, Title: w.Title, Focused: w.Focused, At: optional(w.At)}
	}
	control := func(c wireControl) desktop.Control {
		return desktop.Control{Role: c.Role, Name: c.Name, Value: c.Value, States: c.States, At: optional(c.At)}
	}
	return desktop.Listing{
		Window: window(l.Window), Menu: l.Menu, Controls: convertAll(l.Controls, control),
		Omitted: l.Omitted, Blind: l.Blind, Others: convertAll(l.Others, window),
	}
}
