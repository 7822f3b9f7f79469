//go:build portable

package portabletest

import (
	"context"
	"errors"
	"image"
	"image/color"
	"testing"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"guard/internal/desktop/agentdesktop"
	"guard/internal/testdesk"
)

func TestTheCapturerSeesKnownPixels(t *testing.T) {
	size, patch := image.Pt(641, 479), image.Rect(600, 400, 641, 479)
	server, err := testdesk.StartServer(size)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	t.Setenv("DISPLAY", server.Display)
	t.Setenv("XDG_SESSION_TYPE", "x11")
	conn, err := xgb.NewConn()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := errors.Join(paint(conn, image.Rectangle{Max: size}, 0x102030), paint(conn, patch, 0xc08040)); err != nil {
		t.Fatal(err)
	}

	screen, err := agentdesktop.Screen(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if screen.Rect != (image.Rectangle{Max: size}) {
		t.Fatalf("got bounds %v", screen.Rect)
	}
	for y := range size.Y {
		for x := range size.X {
			want := color.RGBA{0x10, 0x20, 0x30, 0xff}
			if image.Pt(x, y).In(patch) {
				want = color.RGBA{0xc0, 0x80, 0x40, 0xff}
			}
			if got := screen.RGBAAt(x, y); got != want {
				t.Fatalf("got %v at %d,%d, want %v", got, x, y, want)
			}
		}
	}
}

func TestTheCapturerFailsRatherThanGiveABlank(t *testing.T) {
	t.Setenv("DISPLAY", "")
	if _, err := agentdesktop.Screen(t.Context()); err == nil || errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("with no display, got %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := agentdesktop.Screen(cancelled); !errors.Is(err, context.Canceled) {
		t.Errorf("once cancelled, got %v", err)
	}
}

func paint(conn *xgb.Conn, area image.Rectangle, rgb uint32) error {
	window, err := xproto.NewWindowId(conn)
	if err != nil {
		return err
	}
	xproto.CreateWindow(conn, 0, window, xproto.Setup(conn).DefaultScreen(conn).Root, int16(area.Min.X), int16(area.Min.Y),
		uint16(area.Dx()), uint16(area.Dy()), 0, xproto.WindowClassInputOutput, 0, xproto.CwBackPixel, []uint32{rgb})
	return xproto.MapWindowChecked(conn, window).Check()
}
