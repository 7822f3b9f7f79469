package desktop

import (
	"context"
	"slices"
	"strings"

	"guard/risk"
)

// pages are the addresses of the pages that a step's control, and the end of its drag, belong to.
type pages struct{ start, end []string }

// ReadPages adds to Target the pages that its control belongs to.
func (s *scene) ReadPages(ctx context.Context) (err error) {
	defer s.desktop.explain(&err)
	if s.pages.start, err = s.desktop.pagesOf(ctx, s.reading); err == nil && s.drop != nil {
		s.pages.end, err = s.desktop.pagesOf(ctx, *s.drop)
	}
	return err
}

// pagesOf gives the pages round a control. A browser's own menus, dialogs and tools act on those that its window shows.
func (d *Desktop) pagesOf(ctx context.Context, r reading) (addresses []string, err error) {
	if r.Target.Origin == "" && !risk.Browser.Has(r.Target.App) {
		return nil, nil
	}
	tree, err := d.controlTree(ctx)
	if err != nil {
		return nil, context.Cause(ctx) // the target is blind, and says so
	}
	if addresses, err = tree.Frames(ctx, r.Enclosing); err != nil {
		return nil, err
	}
	if !strings.HasPrefix(r.Target.Origin, "http") {
		addresses = append(addresses, tree.Addresses(ctx, Query{Window: r.Window})...)
		if owner, ok := OwnerOf(d.display, r.Window); ok {
			addresses = append(addresses, tree.Addresses(ctx, Query{Window: owner})...)
		}
	}
	return slices.DeleteFunc(addresses, func(address string) bool { return address == "" }), nil
}
