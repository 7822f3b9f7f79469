package testbrowser

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"golang.org/x/net/websocket"
)

// driverOrigin is what the test's end of the WebSocket calls itself.
const driverOrigin = "http://127.0.0.1"

// QuietFirefox is a user.js that shows no welcome, and looks up no name, so that Firefox reaches nothing but a test's own server.
// Nor does it start the services that would only find that out.
const QuietFirefox = `
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("termsofuse.bypassNotification", true);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.newtab.preload", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("gfx.webrender.software", true);
user_pref("ui.prefersReducedMotion", 1);
user_pref("browser.safebrowsing.malware.enabled", false);
user_pref("browser.safebrowsing.phishing.enabled", false);
user_pref("browser.safebrowsing.blockedURIs.enabled", false);
user_pref("browser.safebrowsing.downloads.enabled", false);
user_pref("app.normandy.enabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("datareporting.usage.uploadEnabled", false);
user_pref("toolkit.telemetry.unified", false);
user_pref("extensions.webcompat.enable_interventions", false);
user_pref("extensions.webcompat.enable_shims", false);
user_pref("extensions.pictureinpicture.enable_picture_in_picture_overrides", false);
user_pref("extensions.blocklist.enabled", false);
user_pref("extensions.getAddons.cache.enabled", false);
user_pref("browser.translations.enable", false);
user_pref("browser.region.update.enabled", false);
user_pref("toolkit.storage.synchronous", 0);
`

// QuietChromium is the same for Chromium's command line.
func QuietChromium() []string {
	return []string{
		"--test-type", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--password-store=basic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
}

// launch starts a program with a home of its own, and gives what the pattern's group finds in its output.
func (b *Browser) launch(home, pattern, program string, args ...string) string {
	b.Helper()
	said, says, err := os.Pipe()
	b.must(err)
	command := exec.Command(program, args...)
	command.Env = []string{"HOME=" + home, "TMPDIR=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8"}
	command.Stdout, command.Stderr, command.SysProcAttr = says, says, &syscall.SysProcAttr{Setpgid: true}
	b.must(command.Start())
	b.Cleanup(func() { _, _, _ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL), command.Wait(), said.Close() })
	b.must(says.Close())
	b.must(said.SetReadDeadline(time.Now().Add(patience)))
	var all string
	for lines := bufio.NewScanner(said); lines.Scan(); all += lines.Text() + "\n" {
		if found := regexp.MustCompile(pattern).FindStringSubmatch(lines.Text()); found != nil {
			b.must(said.SetReadDeadline(time.Time{}))
			go func() { _, _ = io.Copy(io.Discard, said) }()
			return found[1]
		}
	}
	b.Fatalf("%s did not start:\n%s", program, all)
	return ""
}

func (b *Browser) connect(address string) {
	b.Helper()
	var err error
	b.socket, err = websocket.Dial(address, "", driverOrigin)
	b.must(err)
	b.Cleanup(func() { _ = b.socket.Close() })
}

func (b *Browser) startFirefox(home string) {
	b.Helper()
	b.must(os.WriteFile(filepath.Join(home, "user.js"), []byte(QuietFirefox), 0o600))
	b.connect(b.launch(home, `BiDi listening on (ws://\S+)`, "firefox-esr", "--headless", "--no-remote", "--profile", home,
		"--remote-debugging-port", "0", "--remote-allow-origins", driverOrigin) + "/session")
	b.call("session.new", object{"capabilities": object{}})
}

// startChromium goes through chromedriver, which is what gives it BiDi.
func (b *Browser) startChromium(home string) {
	b.Helper()
	port := b.launch(home, `started successfully on port (\d+)`, "chromedriver", "--port=0")
	args := append(QuietChromium(), "--headless", "--user-data-dir="+filepath.Join(home, "profile"))
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	wanted, err := json.Marshal(object{"capabilities": object{"alwaysMatch": object{"webSocketUrl": true, "goog:chromeOptions": object{"args": args}}}})
	b.must(err)
	response, err := (&http.Client{Timeout: patience}).Post("http://127.0.0.1:"+port+"/session", "application/json", bytes.NewReader(wanted))
	b.must(err)
	defer response.Body.Close()
	var session struct {
		Value struct {
			Message      string
			Capabilities struct{ WebSocketURL string }
		}
	}
	b.must(json.NewDecoder(response.Body).Decode(&session))
	if session.Value.Capabilities.WebSocketURL == "" {
		b.Fatalf("Chromium did not start: %s", session.Value.Message)
	}
	b.connect(session.Value.Capabilities.WebSocketURL)
}
