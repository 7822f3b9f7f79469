package sandbox

import (
	"math"
	"os"
	"strings"
	"sync"
	"testing"
)

func TestAnAgentCannotStarveTheMachine(t *testing.T) {
	const short, plenty = math.MaxInt64, 0
	a := newAccount(t)
	var all sync.WaitGroup
	defer all.Wait()
	for _, c := range []struct {
		script  string
		reserve int64
		said    string
	}{
		{`for i in $(seq 40); do sleep 50 & done; wait`, plenty, "limit of 30 processes"},
		{`for i in 1 2 3 4; do head -c 20M /dev/zero | tail | sleep 50 & done; wait`, short, "running out of memory"},
		{`for f in /tmp/a ~/a /dev/shm/a; do head -c 20M /dev/zero >$f; done; sleep 50`, short, "running out of memory"},
		{`head -c 80M /dev/zero >/tmp/a; sleep 0.6`, plenty, ""},
		{`sleep 0.6; test $(cat /proc/self/oom_score_adj) = 1000`, short, ""},
	} {
		m := availableDefences()
		m.limits = limits{processes: 30, memory: 50 << 20, reserve: c.reserve}
		stderr, err := os.CreateTemp(a.root, "stderr")
		a.must(err)
		a.spec.Command, a.spec.Stderr = []string{"sh", "-c", c.script}, stderr
		p, err := m.start(t.Context(), a.spec)
		a.must(err)
		all.Go(func() {
			defer stderr.Close()
			status := p.Wait()
			if out := read(stderr.Name()); (status == 0) != (c.said == "") || !strings.Contains(out, c.said) {
				t.Errorf("%s: status %d: %s", c.script, status, out)
			}
		})
	}
}
