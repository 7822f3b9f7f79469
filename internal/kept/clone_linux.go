package kept

import (
	"os"

	"golang.org/x/sys/unix"
)

// clone makes a reflink, where the file system has them and holds both files.
func clone(to, from *os.File) bool { return unix.IoctlFileClone(int(to.Fd()), int(from.Fd())) == nil }
