package atspi

import "context"

// Frames gives the addresses of the pages among some controls.
func (b *Bus) Frames(ctx context.Context, handles []string) (addresses []string, err error) {
	r, done := b.read(ctx)
	defer done()
	var nodes []*node
	for _, handle := range handles {
		if address, ok := parseHandle(handle); ok {
			nodes = append(nodes, r.node(address))
		}
	}
	r.load(role, nodes...)
	for _, page := range filter(nodes, withRole("document web")) {
		addresses = append(addresses, r.addressOf(page)...)
	}
	return addresses, r.err
}
