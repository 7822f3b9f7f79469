package main

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// listener is a TCP socket that accepts connections.
type listener struct {
	address    netip.AddrPort
	uid, inode string
}

func listeners() []listener {
	four, _ := os.ReadFile("/proc/net/tcp")
	six, _ := os.ReadFile("/proc/net/tcp6") // absent without IPv6
	return parseListeners(string(four) + string(six))
}

// parseListeners reads the kernel's table, whose addresses are 32-bit words in the machine's byte order.
func parseListeners(table string) []listener {
	const local, state, uid, inode, listening = 1, 3, 7, 9, "0A"
	var found []listener
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) <= inode || fields[state] != listening {
			continue
		}
		host, portText, _ := strings.Cut(fields[local], ":")
		words, _ := hex.DecodeString(host)
		for i := 0; i+4 <= len(words); i += 4 {
			binary.NativeEndian.PutUint32(words[i:], binary.BigEndian.Uint32(words[i:]))
		}
		address, ok := netip.AddrFromSlice(words)
		if port, err := strconv.ParseUint(portText, 16, 16); ok && err == nil {
			found = append(found, listener{netip.AddrPortFrom(address, uint16(port)), fields[uid], fields[inode]})
		}
	}
	return found
}

func addresses(open []listener, wanted func(listener) bool) string {
	var all []string
	for _, l := range open {
		if wanted(l) {
			all = append(all, l.address.String())
		}
	}
	return strings.Join(all, ", ")
}

// process is a process's id.
type process uint32

func (p process) read(file string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, file))
	return strings.TrimSpace(string(content))
}

func (p process) name() string { return p.read("comm") }

// owns tells the process's listeners. Another user's descriptors cannot be
// read, so there it takes all of that user's on VNC's usual ports.
func (p process) owns() func(listener) bool {
	var held []string
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p))
	for _, descriptor := range descriptors {
		if target, err := os.Readlink(descriptor); err == nil {
			held = append(held, target)
		}
	}
	if held != nil {
		return func(l listener) bool { return slices.Contains(held, "socket:["+l.inode+"]") }
	}
	status := p.read("status")
	return func(l listener) bool {
		return l.address.Port()/100 == 59 && strings.Contains(status, "\nUid:\t"+l.uid+"\t")
	}
}
