//go:build !unix

package places

import "io/fs"

// inodeOf cannot tell files apart here, so each may be another name of any listed one.
func inodeOf(fs.FileInfo) (id inode, shared bool) { return inode{}, true }

func keepsModes(string) bool { return true }
