package atspi

import (
	"context"

	"guard/internal/desktop"
)

// Site gives the origin of the page that the query's window shows; empty if it shows none, or cannot be read.
func (b *Bus) Site(ctx context.Context, q desktop.Query) (string, error) {
	r, done := b.read(ctx)
	defer done()
	window, _, why := r.surfaces(q)
	if why != "" || r.toolkit != browser {
		return "", r.err
	}
	// A side bar is a page too, and a smaller one.
	var site string
	var widest int
	for _, page := range r.pages(window) {
		if r.load(box, page, page.parent); max(page.box.Dx(), page.parent.box.Dx()) > widest {
			site, widest = r.origin(page), max(page.box.Dx(), page.parent.box.Dx())
		}
	}
	return site, r.err
}
