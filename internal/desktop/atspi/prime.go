package atspi

import (
	"context"

	"guard/internal/desktop"
)

// WarmUp asks a lazy program one question of each kind about a page. It reports whether the window had one.
func (b *Bus) WarmUp(ctx context.Context, q desktop.Query) (hasPage bool, err error) {
	err = b.readWindow(ctx, q, func(r *reader, window surface) {
		middle := q.Window.Bounds.Min.Add(q.Window.Bounds.Max).Div(2)
		pages := r.pages(window)
		r.load(children, pages...)
		for _, page := range pages {
			for _, n := range append([]*node{page}, page.children[:min(1, len(page.children))]...) {
				r.load(state|role|labels|box, n)
				r.attributes(n)
				r.related(n, labelledBy)
				r.handlesClicks(n)
				r.shown([]*node{n})
				r.call(n.ref, "Text.GetOffsetAtPoint", new(int32), int32(middle.X), int32(middle.Y), r.toolkit.coordinates())
				r.call(n.ref, "Text.GetAttributeRun", new(map[string]string), int32(0), false)
				r.childAt(n, middle)
			}
		}
		hasPage = len(pages) > 0
	})
	return hasPage, err
}
