package e2e

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
)

func (s *session) startChromium(address string, command []string, size image.Point) {
	s.Helper()
	if os.Geteuid() == 0 {
		command = append(command, "--no-sandbox")
	}
	s.launch("env", append(append(command, quietChromium(size)...), "--user-data-dir="+filepath.Join(s.desk.Home, "chromium"), address)...)
}

func quietChromium(size image.Point) []string {
	return []string{
		"--test-type", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--password-store=basic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--window-position=0,0", fmt.Sprintf("--window-size=%d,%d", size.X, size.Y),
	}
}

// quietFirefox shows no welcome, and looks up no name, so it reaches nothing but the test's own server.
const quietFirefox = `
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
`

func (s *session) startFirefox(address string, scale float64, size image.Point) {
	s.Helper()
	settings := s.write("firefox/user.js", quietFirefox+fmt.Sprintf(`user_pref("layout.css.devPixelsPerPx", "%v");`, scale))
	s.write("firefox/xulstore.json", fmt.Sprintf(`{"chrome://browser/content/browser.xhtml":
		{"main-window": {"screenX": "0", "screenY": "0", "width": "%d", "height": "%d", "sizemode": "normal"}}}`, size.X, size.Y))
	s.launch("env", "GNOME_ACCESSIBILITY=1", "firefox-esr", "--no-remote", "--profile", filepath.Dir(settings), address)
}
