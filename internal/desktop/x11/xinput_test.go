package x11

import (
	"bufio"
	"bytes"
	"image"
	"io"
	"net"
	"slices"
	"testing"
)

// replay is a server that says the same whatever it is asked.
type replay struct {
	net.Conn
	script io.Reader
}

func (r replay) Read(p []byte) (int, error) { return r.script.Read(p) }

func (replay) Close() error { return nil }

// filter gives what xgb and the prompt would each receive of the packets.
func filter(packets ...[]byte) ([]byte, []inputEvent) {
	server, c := replay{script: bytes.NewReader(slices.Concat(packets...))}, &InputConn{}
	passed, _ := io.ReadAll(&wire{Conn: server, incoming: bufio.NewReader(server), hear: c.hear, setUp: true})
	return passed, c.events
}

func packet(kind byte, size int) []byte {
	p := make([]byte, size)
	p[0] = kind
	order.PutUint32(p[4:], uint32(size-32)/4)
	return p
}

func repeatedKey() []byte {
	p := packet(genericPacket, 120)
	p[8], p[10], p[12], p[16], p[34], p[38], p[58] = byte(keyPress), 7, 99, 38, 10, 20, 1
	return p
}

func TestLongEventsLeaveTheStreamAndSentOnesCountForNothing(t *testing.T) {
	sent, reply := repeatedKey(), packet(replyPacket, 40)
	sent[0] |= 0x80
	passed, events := filter(repeatedKey(), sent, packet(2, 32), reply)
	want := []inputEvent{{Kind: keyPress, Device: 7, Time: 99, Code: 38, At: image.Pt(10, 20), Repeat: true}}
	if !bytes.Equal(passed, reply) || !slices.Equal(events, want) {
		t.Errorf("xgb got %x and the prompt %v", passed, events)
	}
}

func FuzzLink(f *testing.F) {
	f.Add(slices.Concat(repeatedKey(), packet(replyPacket, 40), packet(errorPacket, 32), packet(genericPacket, 32)))
	f.Fuzz(func(t *testing.T, stream []byte) {
		passed, events := filter(stream)
		if len(passed)+80*len(events) > len(stream) {
			t.Fatalf("%d bytes became %d bytes and %d events", len(stream), len(passed), len(events))
		}
		if again, events := filter(passed); !bytes.Equal(again, passed) || len(events) > 0 {
			t.Fatalf("xgb was given %x, which is not whole replies and errors", passed)
		}
	})
}

func FuzzReplies(f *testing.F) {
	reply := packet(replyPacket, 32)
	reply[8] = 1
	f.Add(append(reply, 7, 0, 4, 0, 3, 0, 1, 0, 3, 0, 1, 0, 'k', 'b', 'd', 0, 0, 0, 3, 0, 7, 0, 1, 0, 8, 0, 0, 0))
	f.Fuzz(func(t *testing.T, reply []byte) {
		if devices, err := parseDevices(reply); err == nil && 32+12*len(devices) > len(reply) {
			t.Fatalf("%d bytes became %d devices", len(reply), len(devices))
		}
		if keymap, err := parseKeymap(reply, 8); err == nil && 32+4*len(keymap) > len(reply) {
			t.Fatalf("%d bytes became %d keys", len(reply), len(keymap))
		}
	})
}
