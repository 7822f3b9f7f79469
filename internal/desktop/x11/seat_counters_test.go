package x11

import "testing"

func FuzzParseCounters(f *testing.F) {
	f.Add(append(make([]byte, 32), "\x07\x00\x00\x00\x00\x00\x00\x00\x04\x00\x00\x00\x0a\x00SERVERTIME"...))
	f.Fuzz(func(t *testing.T, reply []byte) {
		const header, leastEntry = 32, 14
		if named := parseCounters(reply); len(named) > max(0, len(reply)-header)/leastEntry {
			t.Errorf("%d counters in %d bytes", len(named), len(reply))
		}
	})
}
