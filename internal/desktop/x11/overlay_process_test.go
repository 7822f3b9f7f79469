//go:build linux

package x11_test

import (
	"bufio"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/confirm"
	"guard/internal/desktop/x11"
)

// TestMain lets a test show a prompt from a fresh process, whose start-up it can watch.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "ask-in-japanese" {
		os.Exit(m.Run())
	}
	r := request()
	r.Target.Name = "削除"
	answer, err := x11.Overlay{}.Ask(context.Background(), r)
	fmt.Print(answer.Decision == confirm.Denied, err)
}

func TestAPromptIsSilentAndLeavesOnlyAFontCache(t *testing.T) {
	t.Parallel()
	d, home := newDesk(t), t.TempDir()
	heights := map[int]bool{}
	for _, environment := range [][]string{
		{"HOME=" + home, "LANG=C.UTF-8"},
		{},
		{"HOME=" + os.DevNull, "LC_ALL=no such locale"}, // unwritable, even by root
	} {
		child := exec.CommandContext(d.ctx, os.Args[0], "ask-in-japanese")
		child.Env = append([]string{"DISPLAY=" + d.prompter.Display, "GOCOVERDIR=" + t.TempDir()}, environment...)
		var output strings.Builder
		child.Stdout, child.Stderr = &output, &output
		d.must(child.Start())
		card, err := d.AwaitPrompt(d.ctx)
		d.must(err)
		heights[card.Dy()] = true
		d.must(d.Deny(d.ctx))
		if err := child.Wait(); err != nil || output.String() != "true <nil>" {
			t.Errorf("with %q: %v, output %q", environment, err, output.String())
		}
	}
	if len(heights) != 1 {
		t.Errorf("the cards differ, as if some lacked a font: %v", heights)
	}
	d.must(fs.WalkDir(os.DirFS(home), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, ".cache/guard/font_index") {
			t.Errorf("it wrote %s", path)
		}
		return err
	}))
}

func TestADisplayWithACookieAndSixteenBitColour(t *testing.T) {
	authority := filepath.Join(t.TempDir(), "Xauthority")
	addCookie := func(display, cookie string) {
		if output, err := exec.Command("xauth", "-f", authority, "add", display, ".", strings.Repeat(cookie, 16)).CombinedOutput(); err != nil {
			t.Fatalf("xauth: %v: %s", err, output)
		}
	}
	addCookie(":9998", "11")
	addCookie(":9999", "5a") // the server takes every cookie in its file
	server := exec.Command("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-auth", authority, "-screen", "0", "801x600x16")
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	announcement, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Process.Signal(syscall.SIGTERM); _ = server.Wait() })
	number, _ := bufio.NewReader(announcement).ReadString('\n')
	prompter, r := x11.Overlay{Display: ":" + strings.TrimSpace(number)}, request()
	r.Timeout = time.Millisecond

	t.Setenv("XAUTHORITY", authority)
	if _, err := prompter.Ask(t.Context(), r); err == nil || !strings.Contains(err.Error(), "refused") {
		t.Errorf("without the display's cookie, got %v", err)
	}
	addCookie(prompter.Display, "5a")
	if answer, err := prompter.Ask(t.Context(), r); err != nil || answer.Decision != confirm.TimedOut {
		t.Errorf("with it, got %v, %v", answer, err)
	}
}
