//go:build unix

package kept

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// cautiously opens a file without waiting on a FIFO, or following a link, that has taken its place.
const cautiously = unix.O_NONBLOCK | unix.O_NOFOLLOW | unix.O_NOCTTY

// stat gives a regular file's version without its digest, or the version of one that is not there.
func stat(path string) (Version, error) {
	var info unix.Stat_t
	switch err := unix.Lstat(path, &info); {
	case errors.Is(err, fs.ErrNotExist):
		return Version{Path: path, digest: absent, stamp: absent}, nil
	case err != nil:
		return Version{}, err
	case info.Mode&unix.S_IFMT != unix.S_IFREG:
		return Version{}, errNotRegular
	}
	v := Version{
		Path: path, Size: info.Size, uid: info.Uid, gid: info.Gid,
		mode: uint32(info.Mode) & 0o7777, links: uint64(info.Nlink), //nolint:unconvert // the types vary by platform
		changed: time.Unix(info.Ctim.Unix()), modified: info.Mtim.Nano(),
		stamp: fmt.Sprint(info.Dev, info.Ino, info.Size, info.Mtim.Nano(), info.Ctim.Nano()),
	}
	age := time.Since(v.changed).Abs()
	v.fresh = age < tick || info.Ctim.Nsec%1e7 == 0 && age < coarseTick
	return v, nil
}

// diskHas reports whether so many bytes are free where folder is, or would be. A disk that gives no size has them.
func diskHas(folder string, bytes int64) bool {
	var disk unix.Statfs_t
	for errors.Is(unix.Statfs(folder, &disk), fs.ErrNotExist) {
		folder = filepath.Dir(folder)
	}
	return disk.Blocks == 0 || disk.Bavail*uint64(disk.Bsize) >= uint64(bytes)
}

// applyTo gives a draft the version's owner and mode, as far as this user may,
// and the attributes of the file that it replaces.
func (v Version) applyTo(draft *os.File) error {
	fd, mode := int(draft.Fd()), v.mode
	if unix.Fchown(fd, int(v.uid), -1) != nil {
		mode &^= unix.S_ISUID
	}
	if unix.Fchown(fd, -1, int(v.gid)) != nil {
		mode = mode&^(unix.S_ISGID|0o070) | mode&0o007<<3 // the new group gets what everybody had
	}
	// Access lists are among them. Those that the system reserves cannot be set, and need not be.
	names, value := make([]byte, 64<<10), make([]byte, 64<<10)
	if n, err := unix.Llistxattr(v.Path, names); err == nil {
		for name := range strings.SplitSeq(string(names[:n]), "\x00") {
			if n, err := unix.Lgetxattr(v.Path, name, value); err == nil {
				_ = unix.Fsetxattr(fd, name, value[:n], 0)
			}
		}
	}
	// FAT and its like refuse a mode, having one for every file.
	if err := unix.Fchmod(fd, mode); !errors.Is(err, unix.EPERM) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
