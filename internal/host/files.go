package host

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"

	"guard/action"
	"guard/internal/desktop/x11"
)

// Files are the paths by which an agent reaches a host, besides the display's own socket.
type Files struct{ Authority, Socket string }

// Env is what an agent needs in order to use the host, given where it sees the files.
func (h *Host) Env(files Files) []string {
	return []string{fmt.Sprintf("DISPLAY=:%d", h.Display.Number), "XAUTHORITY=" + files.Authority, "GUARD_SOCKET=" + files.Socket}
}

// publish writes the cookie and opens the socket. When other users are named
// the files are open to all, and the check of peer credentials keeps the rest out.
func (h *Host) publish(cookie []byte) (*net.UnixListener, error) {
	others := fs.FileMode(0)
	if len(h.options.UIDs) > 0 {
		others = 0o077
	}
	dir, err := h.claimDir(0o700 | others&0o055)
	if err != nil {
		return nil, err
	}
	h.Files = Files{Authority: filepath.Join(dir, "Xauthority"), Socket: filepath.Join(dir, "guard.sock")}
	remove := func() { _, _ = os.Remove(h.Files.Authority), os.Remove(h.Files.Socket) } // a missing one is as good
	remove()
	h.atClose(remove)
	if err := os.WriteFile(h.Files.Authority, x11.Xauthority(h.Display.Number, cookie), 0o600); err != nil {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: h.Files.Socket})
	if err != nil {
		return nil, fmt.Errorf("cannot open the socket (its path may have at most 107 bytes): %w", err)
	}
	h.atClose(func() { listener.Close() })
	return listener, errors.Join(os.Chmod(h.Files.Authority, 0o600|others&0o044), os.Chmod(h.Files.Socket, 0o600|others&0o066))
}

func (h *Host) claimDir(mode fs.FileMode) (string, error) {
	if h.options.Dir == "" {
		dir, err := os.MkdirTemp("", "guard-host-")
		if err != nil {
			return "", err
		}
		h.atClose(func() { _ = os.Remove(dir) }) // it is under the temporary folder in any case
		return dir, os.Chmod(dir, mode)
	}
	dir, err := filepath.Abs(h.options.Dir)
	if err != nil {
		return "", err
	}
	if err = os.Mkdir(dir, mode); err == nil {
		err = os.Chmod(dir, mode)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%w: cannot make the folder for the cookie and the socket: %w", action.ErrInvalid, err)
	}
	// Whoever else can write there could put a link where the cookie is written.
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || info.Mode()&0o022 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return "", fmt.Errorf("%w: %s must be a folder of your own that nobody else can write to", action.ErrInvalid, dir)
	}
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if locked, err := lock.TryLock(); err != nil || !locked {
		return "", errors.Join(fmt.Errorf("another guard is serving from %s", dir), err)
	}
	h.atClose(func() { lock.Close() })
	return dir, nil
}
