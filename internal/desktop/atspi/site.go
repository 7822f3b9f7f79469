package atspi

import (
	"context"

	"guard/internal/desktop"
)

// Site gives the origin of the page that the query's window shows; empty if it shows none, or cannot be read.
func (b *Bus) Site(ctx context.Context, q desktop.Query) (site string, err error) {
	err = b.readWindow(ctx, q, func(r *reader, window surface) {
		if r.toolkit != browser {
			return
		}
		// A side bar is a page too, and a smaller one.
		var widest int
		for _, page := range r.pages(window) {
			r.load(box, page, page.parent)
			if width := max(page.box.Dx(), page.parent.box.Dx()); width > widest {
				site, widest = r.origin(page), width
			}
		}
	})
	return site, err
}
