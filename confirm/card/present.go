//go:build cgo && (darwin || portable)

package card

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/theme"
	"github.com/go-gl/glfw/v3.3/glfw"

	"guard/confirm"
)

// Inits run on the main thread, whatever the program's main does with it.
func init() {
	if len(os.Args) == 1 && os.Args[0] == name {
		die(present())
	}
}

// present is the whole life of the presenting process. It returns only on failure.
func present() error {
	log.SetFlags(0) // what is logged becomes guard's account of a failure
	var q question
	if err := json.NewDecoder(os.Stdin).Decode(&q); err != nil {
		return fmt.Errorf("cannot read the question: %w", err)
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		die(errors.New("guard has gone"))
	}()
	// Fyne would only log this, and carry on.
	if err := glfw.Init(); err != nil {
		return err
	}
	application := app.NewWithID("")
	// With a theme given, Fyne neither watches its settings file nor asks D-Bus.
	application.Settings().SetTheme(theme.DefaultTheme())
	// Only once it runs does Fyne exit for a window that it cannot make.
	application.Lifecycle().SetOnStarted(func() {
		s, err := open(application, q.request())
		if err != nil {
			die(err)
		}
		go s.keepTicking()
	})
	application.Run()
	return errors.New("it was told to quit")
}

func report(answer confirm.Answer) {
	if err := json.NewEncoder(os.NewFile(reportFD, "report")).Encode(answer); err != nil {
		die(err)
	}
}

func die(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}
