package agentdesktop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guard/action"
)

func TestAgainstTheFake(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "agent-desktop")
	if output, err := exec.Command("go", "build", "-o", binary, "guard/internal/testdesk/fakedesktop").CombinedOutput(); err != nil {
		t.Fatalf("cannot build the fake: %v\n%s", err, output)
	}
	open := func(t *testing.T, fault string) *Desktop {
		dir := t.TempDir()
		t.Setenv("FAKE_DESKTOP_DIR", dir)
		d, err := Open(binary, dir, nil)
		if err = errors.Join(err, os.MkdirAll(filepath.Join(dir, "switches", fault), 0o700)); err != nil {
			t.Fatal(err)
		}
		return d
	}
	t.Run("check names the missing permissions", func(t *testing.T) {
		for fault, want := range map[string]string{"": "[]", "no-screenshots": "[Screen Recording]", "no-permissions": "[Accessibility Screen Recording]"} {
			open(t, fault)
			if version, missing, err := Check(t.Context(), binary); err != nil || version != "0.8.2" || fmt.Sprint(missing) != want {
				t.Errorf("%q: got %q, %q, %v", fault, version, missing, err)
			}
		}
	})
	t.Run("a hung command ends as uncertain", func(t *testing.T) {
		d := open(t, "hang")
		d.program.patience = 50 * time.Millisecond
		scene, err := d.Look(t.Context(), action.Action{Op: action.Command, Element: Invocation{Command: Command{Name: "clipboard-clear"}}.Element()})
		if err != nil {
			t.Fatal(err)
		}
		delivery, err := scene.Send(t.Context(), nil, func() error { return nil })
		if delivery != action.DeliveryUncertain || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %s, %v", delivery, err)
		}
	})
	t.Run("endless output is cut off", func(t *testing.T) {
		d := open(t, "flood")
		d.program.maxOutput = 1 << 20
		if _, err := d.Read(t.Context(), Command{Name: "version"}); err == nil || !strings.Contains(err.Error(), "printed more than") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("Read runs nothing that acts or writes", func(t *testing.T) {
		d := open(t, "")
		for _, c := range []Command{{Name: "clipboard-clear"}, {Name: "screenshot", Args: []string{filepath.Join(d.stateDir, "a.png")}}} {
			if _, err := d.Read(t.Context(), c); err == nil {
				t.Errorf("%s ran", c.Name)
			}
		}
	})
	t.Run("turns exclude each other", func(t *testing.T) {
		d := open(t, "")
		end, err := d.TakeTurn(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer end()
		ctx, cancel := context.WithTimeout(t.Context(), 3*pollInterval)
		defer cancel()
		if _, err := d.TakeTurn(ctx); err == nil {
			t.Error("a second turn began")
		}
	})
}

func TestGuardDoesNotFrontItself(t *testing.T) {
	self, err := os.Executable()
	link := filepath.Join(t.TempDir(), "agent-desktop")
	if err = errors.Join(err, os.Symlink(self, link)); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(link, t.TempDir(), nil); !errors.Is(err, errIsGuard) {
		t.Errorf("through a link: got %v", err)
	}
	t.Setenv(nestedVariable, "1")
	if _, err := Open("sh", t.TempDir(), nil); !errors.Is(err, errIsGuard) {
		t.Errorf("as its own child: got %v", err)
	}
}
