// Package quietinit silences the standard logger while Fyne initialises: its
// lang package logs an error under a locale such as C.UTF-8, before main runs.
//
// Go initialises the first ready package in order of import path. This one
// needs only log, and sorts before text/template, which lang waits for; so it
// must import nothing more.
package quietinit

import (
	"io"
	"log"
)

type silence struct{ io.Writer }

var original = log.Writer()

func init() { log.SetOutput(silence{io.Discard}) }

// End gives the logger its output back, unless another package has chosen one.
// The package that imports Fyne calls it from its own init.
func End() {
	if _, ours := log.Writer().(silence); ours {
		log.SetOutput(original)
	}
}
