package portabletest

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestOnlyThePortableBuildLinksGLFWAndTheCapturer(t *testing.T) {
	for _, build := range []struct {
		system, cgo, tags string
		links             bool
	}{
		{"linux", "0", "", false},
		{"linux", "1", "", false},
		{"darwin", "0", "", false},
		{"linux", "1", "portable", true},
		{"darwin", "1", "", true},
	} {
		list := exec.Command("go", "list", "-deps", "-tags", build.tags, "guard/cmd/guard")
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+build.system, "CGO_ENABLED="+build.cgo), os.Stderr
		packages, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, library := range []string{"github.com/go-gl/glfw/", "github.com/kbinani/screenshot"} {
			if strings.Contains(string(packages), library) != build.links {
				t.Errorf("%+v is wrong about %s", build, library)
			}
		}
	}
}
