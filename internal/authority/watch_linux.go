package authority

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// maxLinks is the kernel's own limit for one path.
const maxLinks = 40

// sleep uses no CPU until one of the files may have changed, or another may have
// taken its place. It returns at once if it cannot tell, or if look finds a change.
func sleep(ctx context.Context, files []string, look func() bool) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return
	}
	events := os.NewFile(uintptr(fd), "inotify")
	defer func() { go events.Close() }() // that takes milliseconds
	for _, file := range files {
		if watchWayTo(fd, file) != nil {
			return
		}
	}
	defer context.AfterFunc(ctx, func() { _ = events.Close() })()
	if !look() {
		_, _ = events.Read(make([]byte, unix.SizeofInotifyEvent+unix.NAME_MAX+1)) // polling takes over, whatever it was
		look()
	}
}

// watchWayTo watches a file, and each folder and link that leads to it. A folder
// reports only its own fate, so that a busy one such as /tmp wakes nobody.
func watchWayTo(fd int, file string) error {
	const fate = unix.IN_MOVE_SELF | unix.IN_DELETE_SELF
	watch := func(path string, mask uint32) error {
		_, err := unix.InotifyAddWatch(fd, path, mask|unix.IN_MASK_ADD|unix.IN_DONT_FOLLOW)
		return err
	}
	file, err := filepath.Abs(file)
	folder, rest := "/", strings.Split(file, "/")
	for links := 0; err == nil && len(rest) > 0; {
		path := filepath.Join(folder, rest[0])
		rest = rest[1:]
		var info fs.FileInfo
		switch info, err = os.Lstat(path); {
		case errors.Is(err, fs.ErrNotExist):
			err = watch(folder, unix.IN_CREATE|unix.IN_MOVED_TO|unix.IN_DELETE)
			if _, missing := os.Lstat(path); missing == nil {
				return fs.ErrExist
			}
			return err
		case err != nil:
		case info.IsDir():
			if folder, err = path, watch(path, fate); errors.Is(err, fs.ErrPermission) {
				err = nil // it may be passed through, but not read
			}
		case info.Mode()&fs.ModeSymlink == 0:
			return watch(path, fate|unix.IN_MODIFY|unix.IN_ATTRIB)
		default:
			if links++; links > maxLinks {
				return unix.ELOOP
			}
			if err = watch(path, fate|unix.IN_ATTRIB); err != nil {
				return err
			}
			var target string
			if target, err = os.Readlink(path); filepath.IsAbs(target) {
				folder = "/"
			}
			rest = append(strings.Split(target, "/"), rest...)
		}
	}
	return err
}
