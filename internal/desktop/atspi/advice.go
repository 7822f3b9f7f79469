package atspi

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"guard/internal/desktop"
)

// Why a control could not be read.
const (
	blindNoTree  = "the application has no accessibility tree"
	blindEmpty   = "the application does not describe this part of its window"
	blindWindow  = "the application's accessibility tree does not single out this window"
	blindPoint   = "the application does not say which control is under the point"
	blindPopup   = "the application does not describe its open menu"
	blindNoFocus = "the application does not say which control has the keyboard"
)

// What toolkits need in order to describe themselves.
const (
	ChromiumFlag = "--force-renderer-accessibility"
	GTK2Modules  = "gail:atk-bridge"
	JavaJar      = "/usr/share/java/java-atk-wrapper.jar"
	// JavaWrapper keeps a Java that lacks the wrapper's library from starting, so it must not be set for a whole session.
	JavaWrapper = `"JAVA_TOOL_OPTIONS=-Xbootclasspath/a:` + JavaJar +
		` -Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper"`
)

// Variables turn accessibility on in Chromium, Gecko and Qt, and keep it from being off in GTK 3 and 4.
var Variables = []string{
	"ACCESSIBILITY_ENABLED=1", "GNOME_ACCESSIBILITY=1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "NO_AT_BRIDGE=0", "GTK_A11Y=atspi",
}

// HasGTK2Modules reports whether GTK2Modules are installed. Programs complain of one that is named and is not.
func HasGTK2Modules() bool {
	return slices.ContainsFunc([]string{"/usr/lib*", "/usr/lib/*"}, func(libraries string) bool {
		gail, _ := filepath.Glob(libraries + "/gtk-2.0/modules/libgail.so") // the patterns are valid
		bridge, _ := filepath.Glob(libraries + "/gtk-2.0/modules/libatk-bridge.so")
		return len(gail) > 0 && len(bridge) > 0
	})
}

// chromiumMark is a file of Chromium and of all that are built on it.
const chromiumMark = "/resources.pak"

// fixes go by a file that the process has mapped. The first counts, since one toolkit may load another for its theme.
var fixes = []struct{ mapped, fix string }{
	{"/libxul.so", "run `guard setup` and switch to it, or start it with GNOME_ACCESSIBILITY=1; " +
		"its setting accessibility.force_disabled must not be 1"},
	{chromiumMark, "start it with ACCESSIBILITY_ENABLED=1 and " + ChromiumFlag + ", which `guard setup` adds to its menu entry"},
	{"/libQt", "run `guard setup` and restart it, or start it with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1"},
	{"/libawt_xawt.so", "install libatk-wrapper-java, and start it on the system's Java with env " + JavaWrapper},
	{"/libvclplug_genlo.so", "install libreoffice-gtk3, and start it with SAL_USE_VCLPLUGIN=gtk3"},
	{"/libgtk-4.so", "start it with GTK_A11Y=atspi, which `guard setup` sets from the next login"},
	{"/libgtk-3.so", "start it with NO_AT_BRIDGE=0, which `guard setup` sets from the next login"},
	{"/libgtk-x11-2.0.so", "install libatk-adaptor and libgail-common, then run `guard setup` and restart it, " +
		"or start it with GTK_MODULES=" + GTK2Modules},
	{"/libtk8", "Tk 8 has no accessibility to turn on"},
}

const noFix = "guard knows of no switch for its toolkit"

// fixFor gives a process's fix for a reason, or nothing where no switch would help.
func fixFor(why string, pid int) string {
	if why != blindNoTree && why != blindEmpty {
		return ""
	}
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid)) // it may be another user's
	for _, f := range fixes {
		if !bytes.Contains(maps, []byte(f.mapped)) {
			continue
		}
		// In a program that has a tree, an empty part is its own drawing. Only Chromium can be half on.
		if why == blindEmpty && (f.mapped != chromiumMark || hasChromiumFlag(pid)) {
			return ""
		}
		return f.fix
	}
	return ""
}

// hasChromiumFlag searches the whole line, which Chromium rewrites as one word.
func hasChromiumFlag(pid int) bool {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // it may have ended
	return bytes.Contains(line, []byte(ChromiumFlag))
}

func withFix(why string, pid int) string {
	if fix := fixFor(why, pid); fix != "" {
		return why + "; " + fix
	}
	return why
}

// Diagnose says why a window cannot be read, and its program's fix; nothing if it can be.
// Of a window that has no bounds, because it is not showing, it can only tell whether its program has a tree.
func (b *Bus) Diagnose(ctx context.Context, q desktop.Query) (why, fix string, err error) {
	r, done := b.read(ctx)
	defer done()
	pid := q.Window.PID
	windows := r.allWindows(pid)
	r.load(role, windows...)
	switch {
	case len(windows) == 0:
		why = blindNoTree
	case !slices.ContainsFunc(windows, func(n *node) bool { return !r.opaqueLeaf(n) }):
		why = blindEmpty
	case !q.Window.Bounds.Empty():
		_, _, why = r.surfaces(q)
	}
	if why == "" || r.err != nil {
		return "", "", r.err
	}
	return why, cmp.Or(fixFor(why, pid), noFix), nil
}
