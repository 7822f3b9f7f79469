package x11

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/jezek/xgb/xproto"
)

// defaultDoubleClickTime is GTK's and Qt's.
const defaultDoubleClickTime = 400 * time.Millisecond

// DoubleClickTime is the longest gap that the desktop takes for a double click.
func (d *Display) DoubleClickTime() time.Duration {
	manager, err := xproto.GetSelectionOwner(d.conn, d.atom(fmt.Sprintf("_XSETTINGS_S%d", d.conn.DefaultScreen))).Reply()
	if err != nil || manager.Owner == 0 {
		return defaultDoubleClickTime
	}
	milliseconds, ok := integerSetting(d.property(manager.Owner, "_XSETTINGS_SETTINGS"), "Net/DoubleClickTime")
	if !ok || milliseconds == 0 || milliseconds > 5000 {
		return defaultDoubleClickTime
	}
	return time.Duration(milliseconds) * time.Millisecond
}

// integerSetting finds an XSETTINGS record: type 0, a pad, the name's length,
// the name padded to four bytes, a serial, and the value.
func integerSetting(settings []byte, name string) (uint32, bool) {
	if len(settings) == 0 {
		return 0, false
	}
	var order binary.ByteOrder = binary.LittleEndian
	if settings[0] == xproto.ImageOrderMSBFirst {
		order = binary.BigEndian
	}
	start := bytes.Index(settings, []byte(name))
	value := start + (len(name)+3)&^3 + 4
	if start < 4 || value+4 > len(settings) || settings[start-4] != 0 || int(order.Uint16(settings[start-2:])) != len(name) {
		return 0, false
	}
	return order.Uint32(settings[value:]), true
}
