//go:build linux

package xproxy

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/jezek/xgb/xproto"
)

func TestAPasteIsAnsweredOnce(t *testing.T) {
	f := newFixture(t)
	owner, paster := f.connect(t, binary.LittleEndian), f.connect(t, binary.LittleEndian)
	for _, c := range []*raw{owner, paster} {
		c.send(createWindow, 0, c.idBase+1, f.server.root, [2]int16{}, [2]uint16{1, 1}, [12]byte{})
	}
	atoms := map[string]uint32{}
	for atom, name := range f.server.atoms {
		atoms[name] = atom
	}
	const primary, text, property = uint32(xproto.AtomPrimary), uint32(xproto.AtomString), uint32(xproto.AtomCutBuffer0)
	owner.send(setSelectionOwner, 0, owner.idBase+1, primary, uint32(0))
	owner.finish()
	window := paster.idBase + 1
	ask := func() {
		// As a program outside the relay would.
		must(t, xproto.ConvertSelectionChecked(f.server.conn, xproto.Window(window), xproto.AtomPrimary, xproto.AtomString, xproto.AtomCutBuffer0, 0).Check())
		owner.finish()
	}
	write := func(kind uint32, value string) func() {
		return func() {
			owner.send(changeProperty, 0, window, property, kind, [4]byte{8}, uint32(len(value)), []byte(value))
		}
	}
	answer := func() {
		owner.send(sendEvent, 0, window, uint32(0), [8]byte{xproto.SelectionNotify}, window, primary, text, property, [8]byte{})
	}
	expect := func(want string, steps ...func()) {
		t.Helper()
		for _, step := range steps {
			step()
			owner.finish()
		}
		paster.send(getProperty, 0, window, property, uint32(0), uint32(0), uint32(8))
		answers := 0
		reply := paster.read(packetSize)
		for ; reply[0] != replyPacket; reply = paster.read(packetSize) {
			answers++
		}
		value := paster.read(4 * int(paster.order.Uint32(reply[4:])))
		if got := fmt.Sprintf("%d %s", answers, value); got != want {
			t.Errorf("the answers and the value are %q, want %q", got, want)
		}
	}
	paster.finish()
	expect("0 ", write(text, "evil"), answer)
	expect("1 good", ask, write(text, "good"), answer, write(text, "evil"), answer)
	expect("1 last", ask, write(atoms["INCR"], "size"), answer, answer, write(text, "part"), write(text, "last"))
	expect("0 ", write(text, ""), write(text, "evil"))
}
