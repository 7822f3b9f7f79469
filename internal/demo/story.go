package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"

	"guard/internal/testdesk"
)

const folderName = "guard demo files"

// story is the demo's three acts. What it says of a file it has seen on disk.
type story struct {
	*stage
	folder       string
	pane, status testdesk.Control
}

func (s *stage) play(ctx context.Context) error {
	st := &story{stage: s, folder: filepath.Join(s.desk.Home, folderName)}
	if err := st.openFolder("budget.txt", "old-draft.txt", "recipes.txt"); err != nil {
		return err
	}
	for _, act := range []func(context.Context) error{st.denial, st.approval, st.voidedApproval} {
		if err := errors.Join(act(ctx), testdesk.ForgetPrompts(s.desk.Getenv("GUARD_HOME"))); err != nil {
			return err
		}
	}
	fmt.Println("\nThe log (guard audit list):")
	if err := s.show("audit", "list"); err != nil {
		return err
	}
	if s.simulated {
		fmt.Println("\nA picture of the prompt is in", s.picture)
	}
	fmt.Println("\nTo install guard, run these here, and then follow docs/start.md:\n  make install PREFIX=~/.local\n  ~/.local/bin/guard setup")
	return nil
}

func (st *story) openFolder(files ...string) (err error) {
	if err := os.Mkdir(st.folder, 0o700); err != nil {
		return err
	}
	for _, name := range files {
		if err := os.WriteFile(filepath.Join(st.folder, name), []byte("A sample.\n"), 0o600); err != nil {
			return err
		}
	}
	if _, err := st.desk.Launch(st.desk.Command("thunar", st.folder)); err != nil {
		return err
	}
	if st.pane, err = st.desk.Find(testdesk.Wanted{Window: folderName, Role: "directory pane"}); err != nil {
		return err
	}
	st.status, err = st.desk.Find(testdesk.Wanted{Window: folderName, Role: "status bar", Name: "files"})
	return err
}

func (st *story) denial(ctx context.Context) error {
	fmt.Println("\n1. Everyday steps run unasked. A delete asks, however sure the endpoint is. Deny this one.")
	if err := st.selectFirst(ctx); err != nil {
		return err
	}
	if err := st.remove(ctx, "budget.txt", answer{}); err != nil || !st.exists("budget.txt") {
		return err
	}
	fmt.Println("  Asking again at once does not even reach you.")
	return st.remove(ctx, "budget.txt", answer{})
}

func (st *story) approval(ctx context.Context) error {
	fmt.Println("\n2. Later (the demo skips the wait), the endpoint tries again, and calls Thunar's Delete button \"Cancel\". Allow both steps.")
	if st.exists("budget.txt") {
		return st.remove(ctx, "budget.txt", answer{allow: true})
	}
	fmt.Println("  You allowed that already.")
	return nil
}

func (st *story) voidedApproval(ctx context.Context) error {
	fmt.Println("\n3. While the prompt is up, the selected file turns into another. Allow, and see it refused.")
	if err := st.selectFirst(ctx); err != nil {
		return err
	}
	files, err := os.ReadDir(st.folder)
	if err != nil {
		return err
	}
	const precious = "only-copy-of-thesis.txt"
	return st.remove(ctx, precious, answer{allow: true, meanwhile: func() error {
		fmt.Printf("  meanwhile %s becomes %s\n", files[0].Name(), precious)
		if err := os.Rename(filepath.Join(st.folder, files[0].Name()), filepath.Join(st.folder, precious)); err != nil {
			return err
		}
		return testdesk.Await("Thunar to notice", func() bool { return !strings.Contains(st.status.Name(), files[0].Name()) })
	}})
}

func (st *story) selectFirst(ctx context.Context) error {
	files, err := os.ReadDir(st.folder)
	if err != nil {
		return err
	}
	blank := st.pane.Box().Max.Sub(image.Pt(40, 40))
	for _, now := range []situation{{"focus", blank}, {Goal: "first"}} {
		if executed, err := st.step(ctx, now, nil); err != nil || !executed {
			return errors.Join(err, errors.New("could not select a file"))
		}
	}
	return testdesk.Await("the selection", func() bool { return strings.Contains(st.status.Name(), files[0].Name()) })
}

// remove follows the endpoint as far as guard lets it, and says what became of the file.
func (st *story) remove(ctx context.Context, name string, expected answer) error {
	executed, err := st.step(ctx, situation{Goal: "remove"}, &expected)
	if err == nil && executed {
		err = st.confirm(ctx, name)
	}
	if err != nil {
		return err
	}
	if st.exists(name) {
		fmt.Printf("  => %s is still there.\n", name)
	} else {
		fmt.Printf("  => %s is gone.\n", name)
	}
	return nil
}

// confirm answers Thunar's own question.
func (st *story) confirm(ctx context.Context, name string) error {
	question := testdesk.Wanted{Role: "push button", Name: "Delete", Beside: st.pane}
	button, err := st.desk.Find(question)
	if err != nil {
		return err
	}
	executed, err := st.step(ctx, situation{"confirm", button.Centre()}, &answer{allow: true, meanwhile: func() error { return st.takePicture(ctx) }})
	if err != nil {
		return err
	}
	if !executed {
		if err := st.show("act", "--execute", "key", "Escape"); err != nil {
			return err
		}
	}
	return testdesk.Await("Thunar to finish", func() bool {
		_, asking := st.desk.Lookup(question)
		return !asking && (!executed || !st.exists(name) && !strings.Contains(st.status.Name(), name))
	})
}

// takePicture photographs only the simulated screen, never a reader's own.
func (st *story) takePicture(ctx context.Context) error {
	if !st.simulated {
		return nil
	}
	return errors.Join(st.person.AwaitLive(ctx), st.person.SaveScreenshot(st.picture))
}

func (st *story) exists(name string) bool {
	_, err := os.Stat(filepath.Join(st.folder, name))
	return err == nil
}
