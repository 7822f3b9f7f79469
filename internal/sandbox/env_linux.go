package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/action"
	"guard/internal/places"
)

const runtimeInside = "/run/guard/runtime"

// environment gives the command's variables, and a notice for each that was named and is not set.
func environment(spec Spec, plan *layout) (env, notices []string, err error) {
	env = []string{
		"PATH=" + searchPath(plan), "HOME=" + plan.home, "PWD=" + plan.dir, "XDG_RUNTIME_DIR=" + runtimeInside,
		"LANG=" + cmp.Or(os.Getenv("LANG"), "C.UTF-8"), "TERM=" + cmp.Or(os.Getenv("TERM"), "dumb"),
	}
	if holder, _ := plan.at("/tmp"); holder == readOnly {
		env = append(env, "TMPDIR=/var/tmp")
	}
	for _, name := range []string{"USER", "LOGNAME", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "COLORTERM", "NO_COLOR"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for _, entry := range spec.Pass {
		name, value, ok := strings.Cut(entry, "=")
		if name == "" || strings.ContainsAny(name, " \t\n\x00") {
			return nil, nil, action.Invalid("--env needs a variable's name, not %q", name)
		}
		if !ok {
			value, ok = os.LookupEnv(name)
		}
		if !ok {
			notices = append(notices, fmt.Sprintf("--env %s passes nothing: that variable is not set", name))
			continue
		}
		if name == "PATH" {
			value = filepath.Dir(guardInside) + ":" + value
		}
		env = override(env, []string{name + "=" + value})
	}
	return override(env, spec.Set), notices, nil
}

// override applies each NAME=value, and removes each bare NAME.
func override(env, changes []string) []string {
	for _, change := range changes {
		name, _, valued := strings.Cut(change, "=")
		env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		if valued {
			env = append(env, change)
		}
	}
	return env
}

// searchPath keeps the order of the user's PATH, so that a name finds the
// same program inside, and drops the folders in which there is nothing to find.
func searchPath(plan *layout) string {
	folders := []string{filepath.Dir(guardInside)}
	for _, folder := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/local/bin", "/usr/bin", "/bin") {
		if filepath.IsAbs(folder) && !slices.Contains(folders, folder) && plan.showsAnyOf(places.Resolve(folder)) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, ":")
}

func (l *layout) showsAnyOf(folder string) bool {
	for path, k := range l.mounts {
		if k.showsHost() && filepath.Dir(path) == folder {
			return true
		}
	}
	return l.shows(folder) || slices.ContainsFunc(l.links, func(k places.Link) bool { return filepath.Dir(k.Path) == folder })
}
