package desktop

import (
	"cmp"
	"context"
	"image"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gopkg.in/ini.v1"

	"guard/action"
	"guard/internal/proc"
	"guard/risk"
)

// lookAround gathers the evidence that no control gives of itself.
func (s *scene) lookAround(ctx context.Context) (err error) {
	t := s.Finding.Target
	switch op := s.action.Op; {
	case op == action.Scroll, op == action.Move && !s.inPopup():
		return nil
	case op == action.Move: // over a menu, whose item may then take the status bar
		s.picked, err = s.findFiles(ctx, t)
		return err
	case clicksLeft(op) && risk.Selects(t) && !t.InDialog && !inSideBar(t):
		s.opensOnClick = s.desktop.opensOnOneClick(ctx, s.Window.PID)
	}
	t.OpensOnClick = s.opensOnClick && s.action.Held&(action.Shift|action.Ctrl) == 0
	if s.picked, err = s.findFiles(ctx, t); s.picked.chooser {
		s.document = document{}
	}
	s.blank, s.uploadsTo = s.isBlank(ctx), s.uploadSite(ctx)
	return err
}

// uploadSite finds the page that asked for a chooser, which is the browser's own or a portal's.
func (s *scene) uploadSite(ctx context.Context) string {
	const unread = "unknown origin"
	t := s.Target()
	isPortal := strings.HasPrefix(t.App, "xdg-desktop-por")
	if t.Origin != "" || !s.picked.chooser && !risk.InChooser(t) {
		return ""
	}
	owner, owned := OwnerOf(s.desktop.display, s.Window)
	if owned {
		t.App = ProgramName(owner.PID)
	}
	if !risk.Browser.Has(t.App) && (owned || !isPortal) {
		return ""
	}
	tree, err := s.desktop.controlTree(ctx)
	if err != nil || !owned {
		return unread
	}
	site, _ := tree.Site(ctx, Query{Window: owner}) // it is an upload whether or not its site can be read
	return cmp.Or(site, unread)
}

func isIn(t action.Target, role action.Role) bool {
	return t.Role == role || slices.ContainsFunc(t.Ancestors, func(c action.Control) bool { return c.Role == role })
}

// inSideBar is true of a file manager's list of places, which holds only folders.
func inSideBar(t action.Target) bool {
	return isIn(t, "list box") || strings.EqualFold(t.App, "thunar") && !isIn(t, "directory pane")
}

// isBlank reports whether nothing is drawn near the point but what the application has described.
func (s *scene) isBlank(ctx context.Context) bool {
	// shade lets a gradient or a faint pattern pass, and no border or letter.
	const shade = 12
	area := s.BlankArea.Area.Intersect(s.receiver().Bounds)
	if area.Empty() || s.awaitNotices(ctx) != nil {
		return false
	}
	// The point may be on the container's very edge.
	at := s.action.At
	picture, err := s.desktop.display.Image(area.Union(image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))}))
	if err != nil {
		return false
	}
	plain := picture.RGBAAt(at.X, at.Y)
	apart := func(a, b uint8) bool { return max(a, b)-min(a, b) > shade }
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			c := picture.RGBAAt(x, y)
			drawn := apart(c.R, plain.R) || apart(c.G, plain.G) || apart(c.B, plain.B)
			if drawn && !slices.ContainsFunc(s.BlankArea.Described, image.Pt(x, y).In) {
				return false
			}
		}
	}
	return true
}

// opensOnOneClick reads a file manager's setting, since nothing in its window
// shows it. A setting that cannot be read counts as on.
func (d *Desktop) opensOnOneClick(ctx context.Context, pid int) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	env := programSettings{proc.EnvironmentOf(pid)}
	switch where := risk.ProfileOf(ProgramName(pid)).OneClick; {
	case len(where) == 0:
		return false
	case where[0] == "xfconf":
		return d.xfceSetting(ctx, env.Environment, where[1], where[2])
	case where[0] == "gsettings":
		return env.clickPolicy(ctx, where[1])
	default:
		// One click was Plasma's default until version 6.
		inPlasma5 := env.Get("KDE_SESSION_VERSION") == "5" || env.Get("QT_QPA_PLATFORMTHEME") == "kde"
		return env.keyFile(where[1], where[2], where[3], inPlasma5 && where[2] == "KDE")
	}
}

// programSettings are a program's, which its environment leads to. One that cannot be read leads to none.
type programSettings struct{ proc.Environment }

func (e programSettings) clickPolicy(ctx context.Context, schema string) bool {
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
func (e programSettings) keyFile(pattern, section, key string, otherwise bool) bool {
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
	tree, err := d.controlTree(ctx)
	return err != nil || tree.XfceSetting(ctx, program, channel, property)
}
