package proc

import (
	"fmt"
	"os"
	"time"
)

// Age is how long ago a process started.
func Age(pid int) (_ time.Duration, ok bool) {
	const tick = 10 * time.Millisecond // USER_HZ, on every architecture that guard runs on
	p, alive := processOf(pid)
	uptime, _ := os.ReadFile("/proc/uptime") // then there is nothing to scan
	var seconds float64
	_, err := fmt.Sscan(string(uptime), &seconds)
	return time.Duration(seconds*float64(time.Second)) - time.Duration(p.started)*tick, alive && err == nil
}
