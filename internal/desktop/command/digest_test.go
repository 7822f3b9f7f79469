package command

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheDigestFollowsWhereWordsLead(t *testing.T) {
	dir, state := t.TempDir(), t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	for _, name := range []string{"one", "two"} {
		must(t, os.Mkdir(in(name), 0o700))
		must(t, os.WriteFile(in(name+"/build"), []byte("true"), 0o700))
	}
	must(t, os.Symlink("one", in("link")))
	t.Setenv("HOME", in("one"))
	digest := func() string {
		p, err := Resolve("cd link && ./build ~/out", dir)
		must(t, err)
		target, err := p.Target(state)
		must(t, err)
		return target.CommandDigest
	}
	for what, change := range map[string]func(){
		"the script":  func() { must(t, os.WriteFile(in("link/build"), []byte("exit"), 0o700)) },
		"cd's target": func() { must(t, os.Remove(in("link"))); must(t, os.Symlink("two", in("link"))) },
		"HOME":        func() { t.Setenv("HOME", in("two")) },
		"LD_PRELOAD":  func() { t.Setenv("LD_PRELOAD", in("a.so")) },
		"the key":     func() { state = t.TempDir() },
	} {
		before := digest()
		if t.Setenv("UNRELATED", what); digest() != before {
			t.Fatal("it changes by itself")
		}
		if change(); digest() == before {
			t.Errorf("it survives a change of %s", what)
		}
	}
}

func TestRacersShareOnePrivateKey(t *testing.T) {
	state := filepath.Join(t.TempDir(), "new")
	var digests [8]string
	var racers sync.WaitGroup
	for i := range digests {
		racers.Go(func() { digests[i], _ = keyedDigest(state, "a") })
	}
	racers.Wait()
	for _, digest := range digests {
		if digest == "" || digest != digests[0] {
			t.Fatalf("got %q", digests)
		}
	}
	files, _ := os.ReadDir(state)
	if info, err := os.Stat(filepath.Join(state, keyName)); err != nil || info.Mode() != 0o600 || len(files) != 1 {
		t.Errorf("%v, %v, %v", info, err, files)
	}
}
