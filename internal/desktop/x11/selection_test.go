package x11_test

import (
	"image"
	"os/exec"
	"testing"

	"guard/internal/desktop/x11"
	"guard/internal/testdesk"
)

func TestTextIsCopiedOnTheOpenedDisplayAndNotTheEnvironments(t *testing.T) {
	testdesk.SkipIfQuick(t)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	server, err := testdesk.StartServer(image.Pt(64, 64))
	must(err)
	defer server.Close()
	t.Setenv("DISPLAY", "")
	display, err := x11.Open(server.Display)
	must(err)
	defer display.Close()
	fill, err := display.PlanCopy("copied")
	must(err)
	must(fill())
	must(testdesk.Await("the text", func() bool {
		held, _ := exec.Command("xclip", "-display", server.Display, "-selection", "clipboard", "-out").Output()
		return string(held) == "copied"
	}))
}
