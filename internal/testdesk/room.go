package testdesk

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

var (
	doorway sync.Mutex
	inRoom  atomic.Int32
)

// AwaitRoom holds a test back until the processors have time to spare, or fewer than two run. A fixed number at once
// would leave them idle while tests wait, and swamp them when several browsers start.
func AwaitRoom() (leave func()) {
	const window, spare = 250 * time.Millisecond, 0.2
	doorway.Lock()
	defer doorway.Unlock()
	for roomy := false; !roomy && inRoom.Load() >= 2; {
		wasIdle, was := processorTicks()
		time.Sleep(window)
		idle, all := processorTicks()
		roomy = idle-wasIdle > spare*(all-was)
	}
	inRoom.Add(1)
	return func() { inRoom.Add(-1) }
}

// processorTicks gives zeros where Linux does not count them, and then two tests run at once.
func processorTicks() (idle, all float64) {
	counts, _ := os.ReadFile("/proc/stat")
	var user, nice, system, disk, interrupts, soft, stolen float64
	_, _ = fmt.Sscanf(string(counts), "cpu %f %f %f %f %f %f %f %f", &user, &nice, &system, &idle, &disk, &interrupts, &soft, &stolen)
	return idle, user + nice + system + idle + disk + interrupts + soft + stolen
}
