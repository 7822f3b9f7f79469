//go:build unix

package authority

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func now() Moment {
	var uptime unix.Timespec
	_ = unix.ClockGettime(uptimeClock, &uptime) // fails only for a clock that does not exist
	return Moment{Wall: time.Now().Round(0), Boot: bootID(), Uptime: time.Duration(uptime.Nano())}
}

func ownedByRoot(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Uid == 0 }
