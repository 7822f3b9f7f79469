package xinput

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const cookieProtocol = "MIT-MAGIC-COOKIE-1"

// address is a parsed display name. It is read as xgb reads it, so that the
// prompt reaches whatever display the rest of guard does.
type address struct {
	name           string
	host           string // empty for a local socket
	socket         string
	number, screen int
}

func parseDisplay(name string) (address, error) {
	name = cmp.Or(name, os.Getenv("DISPLAY"))
	if name == "" {
		return address{}, errors.New("no display: DISPLAY is not set")
	}
	colon := strings.LastIndex(name, ":")
	numberText, screenText, _ := strings.Cut(name[colon+1:], ".")
	number, numberErr := strconv.ParseUint(numberText, 10, 31)
	screen, screenErr := strconv.ParseUint(cmp.Or(screenText, "0"), 10, 8)
	if colon < 0 || numberErr != nil || screenErr != nil {
		return address{}, fmt.Errorf("%q is not a display name such as \":0\"", name)
	}
	a := address{name: name, number: int(number), screen: int(screen)}
	switch host := name[strings.LastIndex(name[:colon], "/")+1 : colon]; {
	case name[0] == '/':
		a.socket = name[:colon+1] + numberText
	case host == "" || host == "unix":
		a.socket = "/tmp/.X11-unix/X" + numberText
	default:
		a.host = host
	}
	return a, nil
}

func (a address) dial(ctx context.Context) (net.Conn, error) {
	var dialer net.Dialer
	if a.host == "" {
		return dialer.DialContext(ctx, "unix", a.socket)
	}
	return dialer.DialContext(ctx, "tcp", a.host+":"+strconv.Itoa(6000+a.number))
}

// cookie gives the display's secret, or nil: many servers ask for none.
func (a address) cookie() []byte {
	file, err := os.ReadFile(cmp.Or(os.Getenv("XAUTHORITY"), filepath.Join("/", os.Getenv("HOME"), ".Xauthority")))
	if err != nil {
		return nil
	}
	host := a.host
	if host == "" || host == "localhost" {
		host, _ = os.Hostname()
	}
	return findCookie(file, host, strconv.Itoa(a.number))
}

// findCookie searches an Xauthority file, whose format is in X11/Xauth.h.
func findCookie(file []byte, host, number string) []byte {
	const familyLocal, familyWild = 256, 65535
	r := reader{rest: file}
	short := func() uint16 { return binary.BigEndian.Uint16(r.take(2)) }
	field := func() string { return string(r.take(int(short()))) }
	for {
		family := short()
		entryHost, entryNumber, protocol, secret := field(), field(), field(), field()
		if r.truncated {
			return nil
		}
		hostMatches := family == familyWild || family == familyLocal && entryHost == host
		if hostMatches && (entryNumber == "" || entryNumber == number) && protocol == cookieProtocol && len(secret) == 16 {
			return []byte(secret)
		}
	}
}
