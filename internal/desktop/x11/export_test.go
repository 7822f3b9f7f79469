//go:build linux

package x11

const Tick = tick

type Seat = seat

var FindSeat = (*Display).findSeat

func (c *InputConn) Grab(d Device) error { return c.grab(d) }
