package x11

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/jezek/xgb"
)

// The server counts how long each device has been idle, so a process that has
// only just started knows of a key that was pressed before it.

// Request numbers of SYNC.
const (
	syncListSystemCounters = 1
	syncQueryCounter       = 5
)

// idleCounters reads when each device was last used.
type idleCounters struct {
	display *Display
	clock   uint32
	devices []countedDevice
}

type countedDevice struct {
	Device
	counter uint32
}

// moment is the server's clock, in milliseconds; it wraps.
type moment uint32

func (m moment) after(other moment) bool { return int32(m-other) > 0 }

// use is a device's last event. Counters are read one by one, so its time is known only between two bounds.
type use struct {
	Device
	earliest, latest moment
}

func (d *Display) idleCounters() (*idleCounters, error) {
	if d.syncOpcode == 0 || d.xinputOpcode == 0 {
		return nil, errors.New("the X server lacks the SYNC or XInput extension")
	}
	var countersCookie, devicesCookie *xgb.Cookie
	d.wire.together(func() {
		countersCookie = ask(d.conn, encode(d.syncOpcode, syncListSystemCounters, 0))
		devicesCookie = ask(d.conn, encode(d.xinputOpcode, queryDevice, 4))
	})
	listed, countersErr := countersCookie.Reply()
	described, devicesErr := devicesCookie.Reply()
	if err := cmp.Or(countersErr, devicesErr); err != nil {
		return nil, err
	}
	devices, err := ParseDevices(described)
	named := parseCounters(listed)
	c := &idleCounters{display: d, clock: named["SERVERTIME"]}
	for _, device := range devices {
		if counter, ok := named[fmt.Sprint("DEVICEIDLETIME ", device.ID)]; ok {
			c.devices = append(c.devices, countedDevice{device, counter})
		}
	}
	if err == nil && (c.clock == 0 || len(c.devices) == 0) {
		err = errors.New("the X server keeps no idle time for its devices")
	}
	return c, err
}

// parseCounters reads the reply to ListSystemCounters, of X11/extensions/syncproto.h.
func parseCounters(reply []byte) map[string]uint32 {
	named := map[string]uint32{}
	r := WireReader{Order: order, Rest: reply}
	for r.Take(32); ; {
		counter, _, length := r.Uint32(), r.Take(8), int(r.Uint16())
		name := string(r.Take(length))
		if r.Truncated {
			return named
		}
		named[name] = counter
		r.Take(-(length + 2) & 3)
	}
}

func (c *idleCounters) ask(counter uint32) func() (moment, error) {
	cookie := ask(c.display.conn, encode(c.display.syncOpcode, syncQueryCounter, 4, counter))
	return func() (moment, error) {
		reply, err := cookie.Reply()
		if err != nil {
			return 0, err
		}
		return moment(xgb.Get32(reply[12:])), nil
	}
}

func (c *idleCounters) now() (moment, error) { return c.ask(c.clock)() }

func (c *idleCounters) read() (uses []use, now moment, err error) {
	var clocks, idles []func() (moment, error)
	c.display.wire.together(func() {
		clocks = append(clocks, c.ask(c.clock))
		for _, device := range c.devices {
			idles, clocks = append(idles, c.ask(device.counter)), append(clocks, c.ask(c.clock))
		}
	})
	if now, err = clocks[0](); err != nil {
		return nil, 0, err
	}
	for i, device := range c.devices {
		before := now
		idle, unplugged := idles[i]()
		if now, err = clocks[i+1](); err != nil {
			return nil, 0, err
		}
		if unplugged == nil {
			uses = append(uses, use{device.Device, before - idle, now - idle})
		}
	}
	return withoutReset(uses, now), now, nil
}

// withoutReset leaves out the oldest time if devices share it. That is no use
// of them: it is the server's start, or a video player keeping the screen awake.
func withoutReset(uses []use, now moment) []use {
	if len(uses) == 0 {
		return nil
	}
	oldest := slices.MaxFunc(uses, func(a, b use) int { return cmp.Compare(now-a.latest, now-b.latest) })
	others := slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return now-u.earliest >= now-oldest.latest })
	if len(uses)-len(others) > 1 {
		return others
	}
	return uses
}
