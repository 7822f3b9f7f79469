//go:build unix

package places

import (
	"io/fs"
	"slices"
	"syscall"
)

func inodeOf(info fs.FileInfo) (id inode, shared bool) {
	stat := info.Sys().(*syscall.Stat_t)
	return inode{uint64(stat.Dev), stat.Ino}, stat.Nlink > 1 //nolint:unconvert // Dev is narrower on macOS
}

// modeless holds the file systems that may call every file executable:
// FAT, exFAT, NTFS (twice), FUSE, SMB (twice), 9P and VirtualBox's.
var modeless = []uint32{0x4d44, 0x2011bab0, 0x5346544e, 0x7366746e, 0x65735546, 0xff534d42, 0xfe534d42, 0x01021997, 0x786f4256}

// keepsModes reports whether a file's executable bit can be believed.
func keepsModes(path string) bool {
	var disk syscall.Statfs_t
	err := syscall.Statfs(path, &disk)
	return err != nil || !slices.Contains(modeless, uint32(disk.Type)) //nolint:unconvert // Type is wider on Linux
}
