package desktop

import (
	"bytes"
	"context"
	"image"
	"time"
)

// Screenshot captures the whole screen once the last input has had its effect,
// and records it as the viewer's view unless viewer is empty. It takes a turn,
// so it never shows a prompt.
func (d *Desktop) Screenshot(ctx context.Context, viewer string) (_ *image.RGBA, err error) {
	end, err := d.TakeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	defer d.explain(&err)
	last := d.loadHistory()
	if err := Pause(ctx, SettleTime-last.age()); err != nil {
		return nil, err
	}
	screen, layout, err := d.shoot()
	// A window that never rests is shown as it is.
	const stillPatience = time.Second
	for giveUp := time.Now().Add(stillPatience - last.age()); err == nil && time.Now().Before(giveUp); {
		earlier := screen
		if err := Pause(ctx, stillTime); err != nil {
			return nil, err
		}
		if screen, layout, err = d.shoot(); err == nil && bytes.Equal(earlier.Pix, screen.Pix) {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	return screen, d.saveView(viewer, layout)
}

// shoot reads the pixels and the windows of one and the same moment.
func (d *Desktop) shoot() (screen *image.RGBA, layout Layout, err error) {
	err = d.display.Exclusively(func() error {
		bounds, err := d.display.Bounds()
		if err != nil {
			return err
		}
		if layout, err = layoutOf(d.display); err != nil {
			return err
		}
		screen, err = d.display.Image(bounds)
		return err
	})
	return screen, layout, err
}

// NoteView records the windows as they are now as the viewer's view, for an
// agent that is shown them in some other way than a screenshot.
func (d *Desktop) NoteView(viewer string) (err error) {
	defer d.use()()
	defer d.explain(&err)
	layout, err := layoutOf(d.display)
	if err != nil {
		return err
	}
	return d.saveView(viewer, layout)
}

// Pointer is where the pointer is.
func (d *Desktop) Pointer() (_ image.Point, err error) {
	defer d.use()()
	defer d.explain(&err)
	return d.display.Pointer()
}

// Bounds is the whole screen as it is now.
func (d *Desktop) Bounds() (_ image.Rectangle, err error) {
	defer d.use()()
	defer d.explain(&err)
	return d.display.Bounds()
}
