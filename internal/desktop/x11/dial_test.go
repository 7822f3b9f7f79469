package x11

import (
	"bytes"
	"testing"
)

func FuzzFindCookie(f *testing.F) {
	f.Add([]byte("\x01\x00\x00\x04host\x00\x010\x00\x12" + CookieProtocol + "\x00\x100123456789abcdef"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if cookie := findCookie(file, "host", "0"); cookie != nil && (len(cookie) != 16 || !bytes.Contains(file, cookie)) {
			t.Fatalf("found %x in %x", cookie, file)
		}
	})
}

func TestDisplayNames(t *testing.T) {
	for name, want := range map[string]Address{
		":3":               {socket: "/tmp/.X11-unix/X3", Number: 3},
		"unix:3.1":         {socket: "/tmp/.X11-unix/X3", Number: 3, Screen: 1},
		"localhost:10.0":   {host: "localhost", Number: 10},
		"tcp/desk:1":       {host: "desk", Number: 1},
		"/run/x/display:0": {socket: "/run/x/display:0"},
	} {
		want.Name = name
		if got, err := ParseAddress(name); err != nil || got != want {
			t.Errorf("%q: got %+v, %v", name, got, err)
		}
	}
	for _, name := range []string{"0", ":", ":-1", ":x", ":0.x"} {
		if got, err := ParseAddress(name); err == nil {
			t.Errorf("%q: got %+v", name, got)
		}
	}
}
