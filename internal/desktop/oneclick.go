package desktop

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gopkg.in/ini.v1"

	"guard/internal/proc"
)

// opensOnOneClick reads a file manager's setting, since nothing in its window
// shows it. A setting that cannot be read counts as on.
func (d *Desktop) opensOnOneClick(ctx context.Context, pid int) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	env := settings{proc.EnvironmentOf(pid)}
	switch strings.ToLower(ProgramName(pid)) {
	case "thunar":
		return d.xfceSetting(ctx, env.Environment, "thunar", "/misc-single-click")
	case "xfdesktop":
		return d.xfceSetting(ctx, env.Environment, "xfce4-desktop", "/desktop-icons/single-click")
	case "nautilus":
		return env.clickPolicy(ctx, "org.gnome.nautilus.preferences")
	case "nemo", "nemo-desktop":
		return env.clickPolicy(ctx, "org.nemo.preferences")
	case "caja":
		return env.clickPolicy(ctx, "org.mate.caja.preferences")
	case "pcmanfm":
		return env.keyFile("libfm/libfm.conf", "config", "single_click", false)
	case "pcmanfm-qt":
		return env.keyFile("pcmanfm-qt/*/settings.conf", "Behavior", "SingleClick", false)
	case "spacefm":
		return env.keyFile("spacefm/session", "General", "single_click", false)
	case "dolphin", "konqueror", "krusader", "plasmashell":
		// One click was Plasma's default until version 6.
		byDefault := env.Get("KDE_SESSION_VERSION") == "5" || env.Get("QT_QPA_PLATFORMTHEME") == "kde"
		return env.keyFile("kdeglobals", "KDE", "SingleClick", byDefault)
	default:
		return false
	}
}

// settings are a program's, which its environment leads to. One that cannot be read leads to none.
type settings struct{ proc.Environment }

func (e settings) clickPolicy(ctx context.Context, schema string) bool {
	command := exec.CommandContext(ctx, "gsettings", "get", schema, "click-policy")
	// Only where settings are kept is passed on, and nothing that would load code.
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_DATA_DIRS", "XDG_RUNTIME_DIR", "DCONF_PROFILE", "GSETTINGS_BACKEND"} {
		if value := e.Get(name); value != "" {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	value, err := command.Output()
	return err != nil || e.Get("HOME") == "" || strings.TrimSpace(string(value)) != "'double'"
}

// keyFile reads a setting from the first folder of settings that has it.
func (e settings) keyFile(pattern, section, key string, otherwise bool) bool {
	if e.Get("HOME") == "" {
		return true
	}
	own := cmp.Or(e.Get("XDG_CONFIG_HOME"), filepath.Join(e.Get("HOME"), ".config"))
	for _, dir := range append([]string{own}, filepath.SplitList(cmp.Or(e.Get("XDG_CONFIG_DIRS"), "/etc/xdg"))...) {
		var values []bool
		paths, _ := filepath.Glob(filepath.Join(dir, pattern)) // the patterns are constants
		for _, path := range paths {
			file, err := ini.LoadSources(ini.LoadOptions{SkipUnrecognizableLines: true, KeyValueDelimiters: "="}, path)
			if err != nil {
				return true
			}
			if file.Section(section).HasKey(key) {
				values = append(values, file.Section(section).Key(key).MustBool(true))
			}
		}
		if len(values) > 0 {
			return slices.Contains(values, true)
		}
	}
	return otherwise
}

func (d *Desktop) xfceSetting(ctx context.Context, program proc.Environment, channel, property string) bool {
	tree, err := d.accessibility(ctx)
	return err != nil || tree.XfceSetting(ctx, program, channel, property)
}
