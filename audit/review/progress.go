package review

import (
	"fmt"
	"io"
	"sync"
	"time"

	"guard/audit"
)

const (
	// progressPace is also how long work may take before any is shown.
	progressPace = 250 * time.Millisecond
	eraseLine    = "\r\x1b[K"
)

// ShowProgress keeps one line of a terminal up to date, until stop erases it.
func ShowProgress(terminal io.Writer) (progress audit.Progress, stop func()) {
	var mutex sync.Mutex
	var stage string
	var done, total int64
	stopping := make(chan struct{})
	var painter sync.WaitGroup
	painter.Go(func() {
		began, ticker, erase := time.Now(), time.NewTicker(progressPace), ""
		defer ticker.Stop()
		for {
			select {
			case <-stopping:
				fmt.Fprint(terminal, erase)
				return
			case <-ticker.C:
			}
			mutex.Lock()
			line := stage
			if total > 0 {
				line += fmt.Sprintf(": %d%%", min(100*done/total, 100))
			}
			mutex.Unlock()
			if line != "" {
				erase = eraseLine
				fmt.Fprintf(terminal, "%s%s (%s)", erase, line, time.Since(began).Round(time.Second))
			}
		}
	})
	progress = func(now string, part, whole int64) {
		mutex.Lock()
		defer mutex.Unlock()
		stage, done, total = now, part, whole
	}
	return progress, sync.OnceFunc(func() {
		close(stopping)
		painter.Wait()
	})
}
