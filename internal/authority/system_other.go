//go:build !unix

package authority

import (
	"crypto/rand"
	"io/fs"
	"time"
)

var thisProcess, started = rand.Text(), time.Now()

// now takes each process for a boot of its own, so no grant outlasts it.
func now() Moment {
	return Moment{Wall: time.Now().Round(0), Boot: thisProcess, Uptime: time.Since(started)}
}

// ownedByRoot cannot tell, so the system's policy is not trusted.
func ownedByRoot(fs.FileInfo) bool { return false }
