package x11

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/jezek/xgb/xproto"
)

// Request numbers, from X11/extensions/XIproto.h and XI2proto.h.
const (
	getDeviceKeyMapping = 24
	warpPointer         = 41
	queryVersion        = 47
	queryDevice         = 48
	grabDevice          = 51
	ungrabDevice        = 52
)

var errTruncated = errors.New("the X server's reply is cut short")

// DeviceID is the server's number for a device.
type DeviceID uint16

// Device is an enabled slave: one source of input, as opposed to the master
// pointer and keyboard that merge them.
type Device struct {
	ID   DeviceID
	Name string
	// Pointer is set for a slave of a master pointer. It may have keys too.
	Pointer bool
	// Floating is set for a slave with no master, as a grabbed one is.
	Floating bool
	firstKey xproto.Keycode
	keyCount uint16
}

// Synthetic reports whether this is one of the server's XTEST devices, the
// source of whatever xdotool and its like send.
func (d Device) Synthetic() bool {
	return strings.HasSuffix(d.Name, " XTEST pointer") || strings.HasSuffix(d.Name, " XTEST keyboard")
}

// Devices lists the enabled slaves. One that is grabbed floats, and is listed too.
func (c *InputConn) Devices() ([]Device, error) {
	reply, err := ask(c.X, encode(c.opcode, queryDevice, 4)).Reply()
	if err != nil {
		return nil, fmt.Errorf("cannot list the input devices: %w", err)
	}
	return parseDevices(reply)
}

// parseDevices reads the enabled slaves from a reply to XIQueryDevice.
func parseDevices(reply []byte) ([]Device, error) {
	const slavePointer, floatingSlave, keyClass = 3, 5, 0
	r := wireReader{Order: order, Rest: reply}
	r.Take(8)
	count := r.Uint16()
	r.Take(22)
	var devices []Device
	for range count {
		id, use, _, classes, nameLength := r.Uint16(), r.Uint16(), r.Uint16(), r.Uint16(), int(r.Uint16())
		enabled := r.Take(2)[0] != 0
		device := Device{ID: DeviceID(id), Name: string(r.Take(nameLength))}
		device.Pointer, device.Floating = use == slavePointer, use == floatingSlave
		r.Take(-nameLength & 3)
		for ; classes > 0 && !r.Truncated; classes-- {
			kind, words := r.Uint16(), int(r.Uint16())
			if class := (wireReader{Order: order, Rest: r.Take(4*words - 4)}); kind == keyClass {
				_, device.keyCount, device.firstKey = class.Uint16(), class.Uint16(), xproto.Keycode(class.Uint32())
			}
		}
		if r.Truncated {
			break
		}
		if enabled && use >= slavePointer {
			devices = append(devices, device)
		}
	}
	if r.Truncated {
		return nil, errTruncated
	}
	return devices, nil
}

// DeviceKeymap gives each key's symbols, in the columns of the core protocol.
type DeviceKeymap map[xproto.Keycode][]xproto.Keysym

// Plain gives a key's unshifted symbol in the first layout, or 0.
func (k DeviceKeymap) Plain(code xproto.Keycode) xproto.Keysym {
	if len(k[code]) == 0 {
		return 0
	}
	return k[code][0]
}

// Keymap reads the device's own layout, empty if it has no keys. The core
// keymap would be that of whichever keyboard typed last, often XTEST's.
func (c *InputConn) Keymap(d Device) (DeviceKeymap, error) {
	if d.keyCount == 0 {
		return DeviceKeymap{}, nil
	}
	keys := order.Uint32([]byte{byte(d.ID), byte(d.firstKey), byte(d.keyCount), 0})
	reply, err := ask(c.X, encode(c.opcode, getDeviceKeyMapping, 4, keys)).Reply()
	if err != nil {
		return nil, fmt.Errorf("cannot read the keymap of %q: %w", d.Name, err)
	}
	return parseKeymap(reply, d.firstKey)
}

func parseKeymap(reply []byte, first xproto.Keycode) (DeviceKeymap, error) {
	if len(reply) < 32 || reply[8] == 0 {
		return nil, errTruncated
	}
	keymap, code := DeviceKeymap{}, first
	for row := range slices.Chunk(reply[32:], 4*int(reply[8])) {
		for ; len(row) >= 4; row = row[4:] {
			keymap[code] = append(keymap[code], xproto.Keysym(order.Uint32(row)))
		}
		code++
	}
	return keymap, nil
}

// grab detaches the device from its master and sends its input here alone.
func (c *InputConn) grab(d Device) error {
	const (
		events = 1<<keyPress | 1<<keyRelease | 1<<buttonPress | 1<<buttonRelease | 1<<motion
		// The modes of the device and its pair follow its id, and the length of the mask a flag that is off.
		bothAsync, oneMaskWord = xproto.GrabModeAsync<<16 | xproto.GrabModeAsync<<24, 1 << 16
	)
	request := encode(c.opcode, grabDevice, 24, uint32(c.Screen.Root), xproto.TimeCurrentTime, 0,
		uint32(d.ID)|bothAsync, oneMaskWord, events)
	reply, err := ask(c.X, request).Reply()
	if err != nil {
		return fmt.Errorf("cannot grab %q: %w", d.Name, err)
	}
	if reply[8] != xproto.GrabStatusSuccess {
		return fmt.Errorf("cannot grab %q: another program holds it", d.Name)
	}
	return nil
}

// ungrab gives the device back to its master.
func (c *InputConn) ungrab(d Device) error {
	return tell(c.X, encode(c.opcode, ungrabDevice, 8, xproto.TimeCurrentTime, uint32(d.ID))).Check()
}

// warp sets the position that a grabbed pointer keeps apart from the real one.
func (c *InputConn) warp(d Device, to image.Point) error {
	x, y := uint32(to.X)<<16, uint32(to.Y)<<16 // in fixed point, after a source window and box that are not used
	return tell(c.X, encode(c.opcode, warpPointer, 32, 0, uint32(c.Screen.Root), 0, 0, 0, x, y, uint32(d.ID))).Check()
}
