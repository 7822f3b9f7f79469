package agentdesktop

import (
	"encoding/json"
	"testing"
)

func TestRelayPassesOnOneReply(t *testing.T) {
	const own = `{"ok":false,"error":{"code":"X","details":{"n":1}},"extra":true}`
	reply, err := relay([]byte(own + "\n"))
	if printed, _ := json.Marshal(reply); err != nil || reply.OK || string(printed) != own {
		t.Errorf("got %+v, %v", reply, err)
	}
	for _, output := range []string{"", "{}", `{"ok":false}`, own + own} {
		if _, err := relay([]byte(output)); err == nil {
			t.Errorf("%q was taken for a reply", output)
		}
	}
}
