package e2e

import (
	"image"
	"strings"
	"testing"
)

// pixelThief prints whether it can get at the screen's pixels, directly or by way of a copy.
const pixelThief = `
from Xlib import X, display, error
d = display.Display()
root = d.screen().root
copy = root.create_pixmap(1280, 800, 24)
copy.copy_area(root.create_gc(subwindow_mode=X.IncludeInferiors), root, 0, 0, 1280, 800, 0, 0)
for source in root, copy:
    try:
        data = source.get_image(0, 0, 1280, 800, X.ZPixmap, 0xffffff).data
        print(len(set(data)) > 8)
    except error.BadAccess:
        print("refused")
`

func TestAHaltStopsReadingAtEveryDoor(t *testing.T) {
	s := newSession(t)
	s.question("Confirm")
	skill, mcp := s.client("zenity"), s.connectMCP(s.mcpConfig())
	host := s.serve("--agent", "hosted")
	hostedMCP := s.connectMCP(s.mcpEntryIn(s.tool("env", s.besideHost(host, guardBinary, "mcp", "config")...)))
	ref := skill.pick("Click", "button", "Delete").Ref
	skill.do("clipboard-set", "the agent's own")
	steal := func() *run { return s.start(pixelThief, "run", "--", python, "-").exits(0) }
	turn := func(format, call string, status int) wire {
		return s.decoded(s.start(call, "act", "--execute", "--format", format).exits(status).stdout.String())
	}
	shot := openAICall("c", "", `{"type":"screenshot"}`)
	blank := func(reply wire) bool {
		picture := reply.picture("0.output.image_url", image.Pt(1280, 800))
		return picture.At(640, 400) == picture.At(0, 0)
	}

	s.start("", "halt").ended(0)
	s.hosted("xclip -o -selection clipboard").exits(1).gave("").complained("refused (halted)")
	steal().gave("refused\nFalse\n").complained("refused (halted)")
	for _, c := range []*mcpClient{mcp, hostedMCP} {
		c.begin("screenshot", nil).failsWith("halted")
		c.begin("controls", nil).failsWith("halted")
		c.begin("zoom", mcpArgs{"x": 0, "y": 0, "width": 99, "height": 99}).failsWith("halted")
	}
	for _, read := range [][]any{{"snapshot", "--app", "zenity"}, {"get", ref}, {"list-windows"}, {"clipboard-get"}} {
		skill.begin(read...).stopsTheScript("POLICY_DENIED", "halted")
	}
	for _, call := range []string{shot, openAICall("c", "", `{"type":"move","x":5,"y":5}`)} {
		if !blank(turn("openai", call, 3).is("0.call_id", "c").says("1.content.0.text", "halted")) {
			t.Error("a halted endpoint was shown the screen")
		}
	}
	turn("anthropic", datedCall(`"action":"screenshot"`), 3).is("is_error", true).says("content.0.text", "halted")
	turn("gemini", geminiCall("open_web_browser", ""), 3).says("functionResponse.response.error", "halted")

	s.start("", "resume").allow().exits(0)
	s.hosted("xclip -o -selection clipboard").exits(0).gave("the agent's own")
	steal().gave("True\nTrue\n")
	mcp.do("screenshot", nil)
	if !strings.Contains(hostedMCP.do("controls", nil).text(), "Delete") || blank(turn("openai", jsonArray(shot), 0)) {
		t.Error("the screen is still hidden")
	}
	skill.snapshot()
}
