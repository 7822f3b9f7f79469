package review

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type object = map[string]any

// browser is one tab of headless Chromium, driven over the DevTools pipe.
type browser struct {
	*testing.T
	commands, pipe *os.File
	replies        *bufio.Reader
	session        string
	calls          int
	// incidents are the page's errors, dialogs, and requests for anything but itself.
	incidents []string
}

func startBrowser(t *testing.T) *browser {
	theirIn, ourOut, err := os.Pipe()
	must(t, err)
	ourIn, theirOut, err := os.Pipe()
	must(t, err)
	profile, err := os.MkdirTemp("", "guard-report-")
	must(t, err)
	command := exec.Command("chromium", "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
		"--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+profile)
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox")
	}
	command.ExtraFiles, command.SysProcAttr = []*os.File{theirIn, theirOut}, &syscall.SysProcAttr{Setpgid: true}
	must(t, errors.Join(command.Start(), theirIn.Close(), theirOut.Close()))
	t.Cleanup(func() {
		_, _ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL), command.Wait()
		_, _, _ = ourIn.Close(), ourOut.Close(), os.RemoveAll(profile)
	})
	b := &browser{T: t, commands: ourOut, pipe: ourIn, replies: bufio.NewReader(ourIn)}
	target := b.call("Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = b.call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"].(string)
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", nil)
	}
	b.call("Emulation.setFocusEmulationEnabled", object{"enabled": true})
	return b
}

func (b *browser) call(method string, params object) object {
	b.Helper()
	b.calls++
	request := object{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	encoded, err := json.Marshal(request)
	must(b.T, err)
	_, err = b.commands.Write(append(encoded, 0))
	must(b.T, errors.Join(err, b.pipe.SetReadDeadline(time.Now().Add(3*time.Minute))))
	for {
		text, err := b.replies.ReadString(0)
		must(b.T, err)
		var reply struct {
			ID            int
			Method        string
			Result, Error object
		}
		must(b.T, json.Unmarshal([]byte(text[:len(text)-1]), &reply))
		switch {
		case reply.Error != nil || reply.Result["exceptionDetails"] != nil || reply.Method == "Page.javascriptDialogOpening":
			b.Fatalf("%s %v: %s", method, params, text)
		case reply.ID == b.calls:
			return reply.Result
		case reply.Method == "Runtime.exceptionThrown" || reply.Method == "Log.entryAdded",
			reply.Method == "Network.requestWillBeSent" && !strings.Contains(text, `"type":"Document"`) && !strings.Contains(text, `"url":"data:`):
			b.incidents = append(b.incidents, text)
		}
	}
}

func (b *browser) eval(expression string) any {
	b.Helper()
	return b.call("Runtime.evaluate", object{"expression": expression, "returnByValue": true})["result"].(object)["value"]
}

// expect waits for a JavaScript condition.
func (b *browser) expect(condition string) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); b.eval(condition) != true; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("never true: %s\n%q\n%.600q", condition, b.incidents, b.eval("document.body.innerText"))
		}
	}
}

func (b *browser) open(path string) {
	b.Helper()
	b.call("Page.navigate", object{"url": "file://" + path})
	b.expect(`location.pathname == '` + path + `' && document.readyState == 'complete'`)
	b.eval(`$ = s => document.querySelector(s); $$ = s => [...document.querySelectorAll(s)]; ids = s => $$(s + ' .action').map(a => a.dataset.id).join()`)
}

func (b *browser) resize(width int) {
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 1500, "deviceScaleFactor": 1, "mobile": false})
}

func (b *browser) press(keys ...string) {
	for _, key := range keys {
		event := object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, "Escape": 27}[key]}
		if len(key) == 1 {
			event["text"] = key
		} else if key == "Enter" {
			event["text"] = "\r"
		}
		b.call("Input.dispatchKeyEvent", event)
		b.call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key})
	}
}

// photograph keeps a screenshot in $REPORT_SCREENSHOTS, for someone to look at.
func (b *browser) photograph(name string) {
	if dir := os.Getenv("REPORT_SCREENSHOTS"); dir != "" {
		var picture []byte
		must(b.T, json.Unmarshal([]byte(`"`+b.call("Page.captureScreenshot", nil)["data"].(string)+`"`), &picture))
		must(b.T, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o600))
	}
}
