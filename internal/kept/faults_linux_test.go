package kept

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zeebo/blake3"
)

// TestMain lets the test program be the process that keeps or undoes. It says when it begins.
func TestMain(m *testing.M) {
	job := os.Getenv("KEPT_JOB")
	if job == "" {
		os.Exit(m.Run())
	}
	fmt.Println()
	if err := work(job, Open(os.Args[1]), os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func work(job string, s *Store, doc string) error {
	ctx := context.Background()
	if job == "undo" {
		all, err := s.Histories(ctx)
		if err != nil {
			return err
		}
		return s.Restore(ctx, all[0].Back(0), Step{Action: 3})
	}
	if err := s.BeforeEdit(ctx, doc); err != nil {
		return err
	}
	v, err := s.BeforeSave(ctx, doc)
	return errors.Join(err, s.Saving(ctx, v, Step{Action: 1}))
}

func jobCommand(job, state, doc string) *exec.Cmd {
	command := exec.Command(os.Args[0], state, doc)
	command.Env, command.Stderr = append(os.Environ(), "KEPT_JOB="+job), os.Stderr
	return command
}

// runFor kills a job that takes longer than limit, and says how long it ran.
func (d *desk) runFor(job string, limit time.Duration) (took time.Duration, killed bool) {
	command := jobCommand(job, filepath.Dir(d.dir), d.doc)
	out, err := command.StdoutPipe()
	must(d.t, errors.Join(err, command.Start()))
	_, err = bufio.NewReader(out).ReadByte()
	must(d.t, err)
	began := time.Now()
	defer time.AfterFunc(limit, func() { _ = command.Process.Kill() }).Stop()
	if err = command.Wait(); command.ProcessState.Exited() {
		must(d.t, err)
	}
	return time.Since(began), err != nil
}

func (d *desk) wantSoundCopies() {
	for _, name := range d.copies() {
		if content, _ := os.ReadFile(name); filepath.Base(name) != "draft" && fmt.Sprintf("%x", blake3.Sum256(content)) != filepath.Base(name) {
			d.t.Fatalf("%s is not what its name says", name)
		}
	}
}

func TestKilledAtAnyMomentAFileIsOldOrNewAndBothCanBeHad(t *testing.T) {
	t.Parallel()
	// A round mostly waits for the disk, so several lanes share the hundred kills of each job.
	lanes, kills := uint64(4), 25
	if testing.Short() {
		lanes, kills = 2, 4
	}
	var all sync.WaitGroup
	for seed := range lanes {
		all.Go(func() { t.Run(fmt.Sprint(seed), func(t *testing.T) { killAtRandom(t, seed, kills) }) })
	}
	all.Wait()
}

func killAtRandom(t *testing.T, seed uint64, times int) {
	random := rand.New(rand.NewPCG(1, seed))
	kills, usual, left := map[string]int{}, map[string]time.Duration{}, map[string]int{}
	// A job that ends before its moment does not count, and shows how long one takes.
	kill := func(d *desk, job string) {
		limit := time.Minute
		if usual[job] > 0 && kills[job] < times {
			limit = time.Duration(random.Float64() * 1.2 * float64(usual[job]))
		}
		if took, killed := d.runFor(job, limit); killed {
			kills[job]++
		} else {
			usual[job] = took
		}
		d.wantSoundCopies()
	}
	for round := 0; kills["keep"] < times || kills["undo"] < times; round++ {
		old, saved := strings.Repeat(fmt.Sprint("old ", round), 150_000), strings.Repeat(fmt.Sprint("new ", round), 100_000)
		d := newDesk(t, old)
		kill(d, "keep")
		d.want(old)

		// Saved would only add its wait.
		v, err := d.BeforeSave(t.Context(), d.doc)
		must(t, errors.Join(err, d.Saving(t.Context(), v, Step{Action: 2})))
		d.put(saved)
		v, err = look(t.Context(), d.doc)
		notes := d.history().Notes
		must(t, errors.Join(err, d.write(t.Context(), func(x index) error { return d.settle(x, notes[len(notes)-1], v) })))

		before := kills["undo"]
		kill(d, "undo")
		left[d.content()[:3]] += kills["undo"] - before
		if d.content() != old {
			d.want(saved)
			d.undo(0)
			d.want(old)
		}
		d.undo(len(d.history().Notes) - 1)
		d.want(saved)
		if names, _ := os.ReadDir(filepath.Dir(d.doc)); len(names) != 1 || len(d.copies()) != 2 {
			t.Fatalf("left over: %v, %v", names, d.copies())
		}
		must(t, errors.Join(os.RemoveAll(d.dir), os.Remove(d.doc)))
	}
	t.Logf("kills: %v; what a killed undo left: %v", kills, left)
}

const smallDisk = 6 << 20

// onSmallDisk runs the test again with a file system of its own, which it gives there.
func onSmallDisk(t *testing.T) string {
	if disk := os.Getenv("KEPT_DISK"); disk != "" {
		return disk
	}
	disk := t.TempDir()
	command := exec.Command("bwrap", "--dev-bind", "/", "/", "--size", fmt.Sprint(smallDisk), "--tmpfs", disk, os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
	command.Env = append(os.Environ(), "KEPT_DISK="+disk)
	if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Fatalf("%v\n%s", err, out)
	}
	return ""
}

// fill leaves so many bytes free.
func fill(t *testing.T, disk string, free int64) {
	name := filepath.Join(disk, "ballast")
	if err := os.WriteFile(name, make([]byte, smallDisk+1), 0o600); !isFull(err) {
		t.Fatalf("the disk is not full: %v", err)
	}
	info, err := os.Stat(name)
	must(t, errors.Join(err, os.Truncate(name, max(info.Size()-free, 0))))
}

func TestOnAFullDiskAFileIsOldOrNew(t *testing.T) {
	t.Parallel()
	disk := onSmallDisk(t)
	if disk == "" {
		return
	}
	old, saved := strings.Repeat("old ", 10_000), strings.Repeat("new ", 10_000)
	for name, folders := range map[string][2]string{"both": {disk, disk}, "copies": {disk, t.TempDir()}, "document": {t.TempDir(), disk}} {
		d := deskIn(t, folders[0], folders[1], old)
		if fill(t, disk, 0); name != "document" {
			wantError(t, d.CanKeep(d.doc), "full")
			_, err := d.BeforeSave(t.Context(), d.doc)
			wantError(t, err, "full")
		}
		fill(t, disk, smallDisk)
		d.save(saved)
		// Every write in turn is the one that finds no room.
		for free := int64(0); ; free += block {
			fill(t, disk, free)
			err := d.restore(d.history().Back(0))
			if d.wantSoundCopies(); err == nil && free > 0 {
				break
			}
			wantError(t, err, "full")
			d.want(saved)
		}
		d.want(old)
		fill(t, disk, smallDisk)
		d.undo(len(d.history().Notes) - 1)
		d.want(saved)

		fill(t, disk, 0)
		_, _, err := d.Prune(t.Context(), time.Now(), false)
		must(t, err)
		d.wantCopies(0)
		must(t, errors.Join(os.RemoveAll(d.dir), os.Remove(d.doc), os.Remove(filepath.Join(disk, "ballast"))))
	}
}
