package main

import (
	"net"
	"os"
	"runtime"
	"strings"
	"testing"
)

func TestAListenerIsTracedToItsProcess(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	self := process(os.Getpid())
	if got := addresses(listeners(), self.owns()); got != listener.Addr().String() {
		t.Errorf("listening on %s, found %q", listener.Addr(), got)
	}
	_ = listener.Close()
	if got := addresses(listeners(), self.owns()); got != "" {
		t.Errorf("listening on nothing, found %q", got)
	}
}

func FuzzParseListeners(f *testing.F) {
	f.Add("0: 0100007F:170C 00000000:0000 0A 00000000:00000000 00:00000000 00000000 1000 0 4242 1\n")
	f.Add("0: 00000000000000000000000001000000:170C 0:0 0A 0:0 0:0 0 0 0 7\n1: 01:x 0:0 0A 0:0 0:0 0 0 0 8")
	f.Fuzz(func(t *testing.T, table string) {
		for _, l := range parseListeners(table) {
			if !l.address.IsValid() || !strings.Contains(table, l.inode) {
				t.Fatalf("found %+v", l)
			}
		}
	})
}
