package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adrg/xdg"

	"guard/internal/desktop/atspi"
)

func TestSetupChangesOnlyTheMenuEntriesThatNeedIt(t *testing.T) {
	root := t.TempDir()
	write := func(name, content string) {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(strings.ReplaceAll(content, "ROOT", root)), 0o700) != nil {
			t.Fatal("cannot write", path)
		}
	}
	for _, name := range []string{"chat app/chat", "chat app/resources.pak", "jdk/bin/java", "jdk/lib/libatk-wrapper.so", "bare/bin/java", "tools/plain", "wrapper.jar"} {
		write(name, "")
	}
	write("tools/mapper", "#!/bin/sh\nexec java -jar mapper.jar\n")
	write("tools/bundled", "#!/bin/sh\nexec ROOT/bare/bin/java -jar ide.jar\n")
	t.Cleanup(xdg.Reload)
	t.Setenv("PATH", root+"/tools:"+root+"/jdk/bin")
	t.Setenv("XDG_DATA_HOME", root+"/own")
	t.Setenv("XDG_DATA_DIRS", root+"/system")
	xdg.Reload()

	const chat, flag, wrapper = `Exec="ROOT/chat app/chat"`, " " + atspi.ChromiumFlag, "Exec=env " + atspi.JavaWrapper
	cases := map[string]struct{ system, own, want string }{
		"electron": {chat + " -- %U\n[Desktop Action x]\n" + chat + "\nExec=plain\n", "", chat + flag + " -- %U\n[Desktop Action x]\n" + chat + flag + "\nExec=plain\n"},
		"edited":   {chat, `Exec=env A=1 "ROOT/chat app/chat" --dark`, `Exec=env A=1 "ROOT/chat app/chat"` + flag + " --dark"},
		"has-flag": {chat + flag, "", ""},
		"hidden":   {chat, "Hidden=true", ""},
		"java":     {"Exec=java -jar a.jar", "", wrapper + " java -jar a.jar"},
		"script":   {"Exec=mapper %f", "", wrapper + " mapper %f"},
		"bundled":  {"Exec=bundled", "", ""},
		"bare":     {"Exec=ROOT/bare/bin/java -jar a.jar", "", ""},
		"plain":    {"Exec=plain", "", ""},
		"missing":  {"Exec=missing", "", ""},
	}
	for name, c := range cases {
		if write("system/applications/"+name+".desktop", c.system); c.own != "" {
			write("own/applications/"+name+".desktop", c.own)
		}
	}
	s := &setup{path: root + "/setup.json"}
	for _, wantsChanges := range []bool{true, false} {
		s.changes = nil
		for _, a := range menuEntries(root + "/wrapper.jar") {
			if err := s.planAddition(a); err != nil {
				t.Fatal(err)
			}
		}
		s.stored, _ = os.ReadFile(s.path)
		if err := s.apply(t.Context()); err != nil || wantsChanges != (len(s.changes) > 0) {
			t.Fatalf("%d changes, %v", len(s.changes), err)
		}
	}
	expect := func(name, want string) {
		if got, _ := os.ReadFile(root + "/own/applications/" + name + ".desktop"); string(got) != strings.ReplaceAll(want, "ROOT", root) {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	for name, c := range cases {
		if c.want == "" {
			c.want = c.own
		}
		expect(name, c.want)
	}
	if err := s.planUndo(t.Context()); err != nil || s.apply(t.Context()) != nil {
		t.Fatal("cannot undo:", err)
	}
	for name, c := range cases {
		expect(name, c.own)
	}
}

func TestSetupLeavesAFileThatChangedWhileItAsked(t *testing.T) {
	path := filepath.Join(t.TempDir(), "login")
	if err := os.WriteFile(path, []byte("new"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := replaceText(path, textOf("old"), textOf("old and more"))
	if got, _ := os.ReadFile(path); err == nil || string(got) != "new" {
		t.Errorf("it holds %q, with %v", got, err)
	}
}

func FuzzSetupOnlyInserts(f *testing.F) {
	f.Add("gtk-modules = \"a\"", "later\n")
	f.Add("Exec=env A=1 \"a b\" %U\r\nExec = \"a b\"\n", "x")
	f.Fuzz(func(t *testing.T, own, later string) {
		for _, add := range []func(text) (text, string){withGTK2Modules, entryEditor("", `"a b"`, "", " "+atspi.ChromiumFlag)} {
			edit := fileEdit{Before: textOf(own)}
			if edit.After, edit.Added = add(edit.Before); edit.Added == "" || strings.Contains(later, strings.TrimPrefix(edit.Added, "\n")) {
				continue
			}
			got := string(edit.undone(textOf(string(edit.After.Content) + later)).Content)
			if got != own+later && got != own+"\n"+later {
				t.Errorf("%q and then %q became %q", own, later, got)
			}
		}
	})
}
