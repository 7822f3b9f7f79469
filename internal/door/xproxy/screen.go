package xproxy

// This file has the requests by which a client could read the screen.

// maySee waits out a prompt first, since guard may be halted from there.
func (c *client) maySee() error {
	c.relay.pause.RLock()
	defer c.relay.pause.RUnlock()
	return c.host.MaySee()
}

func (c *client) getImage(r request) error {
	// A program reads its own pixels in order to repaint.
	own := c.owns(r.uint32(4))
	if !own {
		c.input.catchUp(c.ctx)
	}
	switch err := c.maySee(); {
	case err == nil:
		return c.pass(r)
	case own: // which may show what lies under or over them; an error would end the program
		return c.amend(r, func(reply []byte) []byte {
			clear(reply[packetSize:])
			return reply
		})
	default:
		c.reportOnce(r, err)
		return c.fail(r)
	}
}

// copyPixels takes CopyArea and CopyPlane, whose copy of the screen could be kept for later or shown in a window.
func (c *client) copyPixels(r request) error {
	if !c.owns(r.uint32(4)) {
		if err := c.maySee(); err != nil {
			c.reportOnce(r, err)
			return c.conclude(r, err)
		}
	}
	return c.passIfOwn(r, 8)
}
