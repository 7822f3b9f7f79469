package host

import (
	"encoding/xml"
	"os/exec"
	"slices"
	"testing"

	"github.com/google/shlex"
)

const awkward = `it's <a> "b" & $(c) ` + "`d` \\"

func TestTextStaysTextInTheMenu(t *testing.T) {
	command := []string{"/opt/my app/run", awkward}
	var parsed struct {
		Items []struct {
			Label   string `xml:"label,attr"`
			Command string `xml:"action>command"`
		} `xml:"menu>item"`
	}
	if err := xml.Unmarshal(menu(map[string][]string{awkward: command, "Zed_2\x00": {"zed"}}), &parsed); err != nil || len(parsed.Items) != 2 {
		t.Fatalf("%+v, %v", parsed, err)
	}
	if words, _ := shlex.Split(parsed.Items[0].Command); parsed.Items[0].Label != awkward || !slices.Equal(words, command) || parsed.Items[1].Label != "Zed__2" {
		t.Errorf("%+v", parsed)
	}
}

func TestTextStaysTextInTheScript(t *testing.T) {
	shell := exec.Command("sh", "-c", script([]string{"KEPT=" + awkward, "GONE"})+`printf %s "$KEPT$GONE"`)
	shell.Env = []string{"GONE=here"}
	if out, err := shell.Output(); err != nil || string(out) != awkward {
		t.Errorf("%q, %v", out, err)
	}
}
