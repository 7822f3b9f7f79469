package x11

import "testing"

const (
	littleEndianSettings = "\x00\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00" + "\x00\x00\x13\x00Net/DoubleClickTime\x00\x00\x00\x00\x00\x20\x03\x00\x00"
	bigEndianSettings    = "\x01\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x01" + "\x00\x00\x00\x13Net/DoubleClickTime\x00\x00\x00\x00\x00\x00\x00\x03\x20"
)

func TestIntegerSetting(t *testing.T) {
	for _, settings := range []string{littleEndianSettings, bigEndianSettings} {
		if got, ok := integerSetting([]byte(settings), "Net/DoubleClickTime"); !ok || got != 800 {
			t.Errorf("got %d, %v", got, ok)
		}
		if got, ok := integerSetting([]byte(settings), "Net/DoubleClick"); ok {
			t.Errorf("part of a name gave %d", got)
		}
	}
}

func FuzzIntegerSetting(f *testing.F) {
	f.Add([]byte(littleEndianSettings))
	f.Add([]byte(bigEndianSettings[:37]))
	f.Fuzz(func(t *testing.T, settings []byte) {
		if _, ok := integerSetting(settings, "Net/DoubleClickTime"); ok && len(settings) < 32 {
			t.Fatalf("found a record in %d bytes", len(settings))
		}
	})
}
