// Command demo lets a lying endpoint work on sample files in Thunar, behind guard.
//
//	demo GUARD-BINARY PICTURE.png
package main

import (
	"context"
	"fmt"
	"image"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"guard/internal/testdesk"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: demo GUARD-BINARY PICTURE.png")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(binary, picture string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s := &stage{picture: picture}
	if s.binary, err = filepath.Abs(binary); err != nil {
		return err
	}
	display := os.Getenv("DISPLAY")
	if s.simulated = display == "" || os.Getenv("WAYLAND_DISPLAY") != ""; s.simulated {
		fmt.Println("There is no X11 desktop here, so this runs under Xvfb and a simulated person answers the prompts.")
		s.desk, err = testdesk.Start(image.Pt(1280, 800))
	} else {
		fmt.Println("You answer the prompts: Esc denies and Alt+A allows. Otherwise leave the keyboard and mouse alone.")
		s.desk, err = testdesk.Join(display)
	}
	if err != nil {
		return err
	}
	defer s.desk.Close()
	if s.simulated {
		if s.person, err = testdesk.NewPerson(s.desk.Display); err != nil {
			return err
		}
		defer s.person.Close()
	}
	s.endpoint = startEndpoint()
	defer s.endpoint.Close()
	return s.play(ctx)
}
