package testdesk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"

	"github.com/jezek/xgb/xproto"

	"guard/action"
	"guard/internal/desktop/x11"
)

// XInput 1 event numbers, counted from the extension's first.
const (
	deviceValuator = iota
	deviceKeyPress
	deviceKeyRelease
	deviceButtonPress
	deviceButtonRelease
	deviceMotion
)

// stroke is one movement of a hand.
type stroke struct {
	device x11.Device
	event  byte
	code   byte
	to     image.Point
}

var namedKeysyms = map[string]xproto.Keysym{
	"BackSpace": 0xff08, "Tab": 0xff09, "Return": 0xff0d, "Escape": 0xff1b, "Delete": 0xffff, "Menu": 0xff67,
	"Home": 0xff50, "Left": 0xff51, "Up": 0xff52, "Right": 0xff53, "Down": 0xff54, "End": 0xff57,
}

var modifierKeysyms = map[action.Modifiers]xproto.Keysym{
	action.Shift: 0xffe1, action.Ctrl: 0xffe3, action.Alt: 0xffe9, action.Super: 0xffeb,
}

// engravedKeys are where the letters are printed, for a layout without Latin.
var engravedKeys = map[xproto.Keysym]xproto.Keycode{'a': 38, 'c': 54, 'm': 58, 's': 39}

// Press taps a chord such as "alt+a", whatever has the keyboard.
func (p *Person) Press(chord string) error {
	strokes, err := p.chord(chord)
	if err != nil {
		return err
	}
	return p.gesture(strokes...)
}

// Hold puts a chord's keys down, and leaves them so until release is called.
func (p *Person) Hold(chord string) (release func() error, err error) {
	strokes, err := p.chord(chord)
	if err != nil {
		return nil, err
	}
	half := len(strokes) / 2
	return func() error { return p.gesture(strokes[half:]...) }, p.gesture(strokes[:half]...)
}

// MoveMouse moves the mouse to a point of the screen.
func (p *Person) MoveMouse(to image.Point) error { return p.gesture(p.click(to)[0]) }

// Click clicks wherever the mouse is.
func (p *Person) Click() error { return p.gesture(p.click(image.Point{})[1:]...) }

// WhileFrozen runs a scene during which the server hears no other client, so
// that nothing can come between its requests and the person's input.
func (p *Person) WhileFrozen(scene func(*x11.InputConn) error) error {
	xproto.GrabServer(p.conn.X)
	return errors.Join(scene(p.conn), xproto.UngrabServerChecked(p.conn.X).Check())
}

// Drag presses the left button at one point and lets go at another, or the same.
func (p *Person) Drag(from, to image.Point) error {
	start, end := p.click(from), p.click(to)
	return p.gesture(start[0], start[1], end[0], end[2])
}

func (p *Person) findDevices() error {
	if _, err := p.conn.Enable("XTEST"); err != nil {
		return err
	}
	extension, err := p.conn.Enable("XInputExtension")
	if err != nil {
		return err
	}
	p.firstEvent = extension.FirstEvent
	devices, err := p.conn.Devices()
	if err != nil {
		return err
	}
	for _, device := range devices {
		switch device.Name {
		case "Xvfb mouse":
			p.mouse = device
		case "Xvfb keyboard":
			p.keyboard = device
		}
	}
	if p.mouse.ID == 0 || p.keyboard.ID == 0 {
		return errors.New("the simulated person works only under Xvfb")
	}
	return nil
}

func (p *Person) click(at image.Point) []stroke {
	return []stroke{
		{device: p.mouse, event: deviceMotion, to: at},
		{device: p.mouse, event: deviceButtonPress, code: 1},
		{device: p.mouse, event: deviceButtonRelease, code: 1},
	}
}

// chord gives the presses, then the releases in reverse.
func (p *Person) chord(spelling string) ([]stroke, error) {
	chord, err := action.ParseChord(spelling)
	if err != nil {
		return nil, err
	}
	var keysyms []xproto.Keysym
	for _, modifier := range slices.Sorted(maps.Keys(modifierKeysyms)) {
		if chord.Mods&modifier != 0 {
			keysyms = append(keysyms, modifierKeysyms[modifier])
		}
	}
	if char, ok := chord.Char(); ok {
		keysyms = append(keysyms, xproto.Keysym(char))
	} else if chord.Key != "" {
		keysyms = append(keysyms, namedKeysyms[chord.Key])
	}
	keymap, err := p.conn.Keymap(p.keyboard)
	if err != nil {
		return nil, err
	}
	strokes := make([]stroke, 2*len(keysyms))
	for i, keysym := range keysyms {
		code := keyFor(keymap, keysym)
		if keysym == 0 || code == 0 {
			return nil, fmt.Errorf("the simulated person cannot find the keys for %q", spelling)
		}
		strokes[i] = stroke{device: p.keyboard, event: deviceKeyPress, code: byte(code)}
		strokes[len(strokes)-1-i] = stroke{device: p.keyboard, event: deviceKeyRelease, code: byte(code)}
	}
	return strokes, nil
}

func keyFor(keymap x11.DeviceKeymap, keysym xproto.Keysym) xproto.Keycode {
	for _, code := range slices.Sorted(maps.Keys(keymap)) {
		if keymap.Plain(code) == keysym {
			return code
		}
	}
	return engravedKeys[keysym]
}

func (p *Person) gesture(strokes ...stroke) error {
	p.hands.Lock()
	defer p.hands.Unlock()
	return p.perform(strokes)
}

// perform sends XTEST's FakeInput in its device-addressed form, which xgb
// cannot spell for motion. It does not wait between strokes, lest a key repeat.
func (p *Person) perform(strokes []stroke) error {
	const fakeInput = 2
	order := binary.LittleEndian
	var checks []func() error
	for _, s := range strokes {
		request := make([]byte, 36)
		request[0], request[1] = p.conn.X.Extensions["XTEST"], fakeInput
		request[4], request[5], request[35] = p.firstEvent+s.event, s.code, byte(s.device.ID)
		if s.event == deviceMotion {
			axes := make([]byte, 32)
			axes[0], axes[1], axes[6] = p.firstEvent+deviceValuator, byte(s.device.ID), 2
			order.PutUint32(axes[8:], uint32(s.to.X))
			order.PutUint32(axes[12:], uint32(s.to.Y))
			request = append(request, axes...)
		}
		order.PutUint16(request[2:], uint16(len(request)/4))
		cookie := p.conn.X.NewCookie(true, false)
		p.conn.X.NewRequest(request, cookie)
		checks = append(checks, cookie.Check)
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return fmt.Errorf("the simulated person's input failed: %w", err)
		}
	}
	return nil
}
