package policy

import (
	"cmp"
	"strings"
)

// launchers are the commands of well-known programs whose process has quite another name.
var launchers = map[string]string{
	"libreoffice": "soffice.bin", "soffice": "soffice.bin", "loffice": "soffice.bin", "openoffice": "soffice.bin", "oosplash": "soffice.bin",
	"lowriter": "soffice.bin", "localc": "soffice.bin", "loimpress": "soffice.bin", "lodraw": "soffice.bin", "lobase": "soffice.bin", "lomath": "soffice.bin",
	"google-chrome": "chrome", "microsoft-edge": "msedge", "edge": "msedge", "vscode": "code", "visual-studio-code": "code",
	"gnome-terminal": "gnome-terminal-server", "wezterm": "wezterm-gui", "uxterm": "xterm", "lxterm": "xterm",
}

// packagingSuffixes are what packagers add to a program's name.
var packagingSuffixes = strings.Fields(".desktop .app .appimage .exe .bin .real .wrapper .sh .py -bin -wrapped -esr -stable -beta -unstable -nightly -dev -browser -desktop -gtk -qt")

// baseName gives "firefox" for "firefox-esr" and for "org.mozilla.firefox.desktop".
func baseName(name string) string {
	name = strings.TrimPrefix(strings.ReplaceAll(name, " ", "-"), ".")
	for before := ""; before != name; {
		before = name
		for _, wrapping := range packagingSuffixes {
			name = cmp.Or(strings.TrimSuffix(name, wrapping), name)
		}
	}
	if parts := strings.Split(name, "."); len(parts) > 2 && len(parts[0]) <= 3 {
		return parts[len(parts)-1]
	}
	return name
}

// ProcessOf gives the name of the process that a well-known launcher starts, or nothing.
func ProcessOf(launcher string) string {
	name := baseName(launcher)
	if strings.HasPrefix(name, "libreoffice") {
		name = "libreoffice"
	}
	return launchers[name]
}

// MatchProgram is Match for names in lower case. It also takes a program under the
// name of its launcher, its package or its desktop entry, and with any version.
func MatchProgram(written, program string) bool {
	if matchPattern(written, program) {
		return true
	}
	family := func(name string) string { return baseName(cmp.Or(ProcessOf(name), name)) }
	wanted := family(written)
	version, isPrefix := strings.CutPrefix(family(program), wanted)
	// A version follows a number only after a dot, so that python3 is python3.11 and md5 is not md55.
	endsInNumber := strings.TrimRight(wanted, "0123456789") != wanted
	return wanted != "" && isPrefix && strings.Trim(version, "-.0123456789") == "" && (version == "" || !endsInNumber || version[0] == '.')
}
