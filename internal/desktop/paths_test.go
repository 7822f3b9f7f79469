package desktop

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"guard/internal/proc"
)

func TestTheReadingsOfATypedName(t *testing.T) {
	n := pathReader{proc.Environment{"HOME=/home/ann", "KEYS=/keys"}}
	for text, want := range map[string]string{
		"a.txt": "/work/a.txt", "~/.ssh/id": "/home/ann/.ssh/id", "../x": "/x", "link/../x": "/work/link/../x", " .env ": "/work/.env",
		`"a" "b c"`: "/work/b c", "$KEYS/id": "/keys/id", "file:///a%20b": "/a b", "FILE://localhost/a": "/a", "file:/a#top": "/a",
		"view-source:file:///a": "/a", "trash:///a": "/home/ann/.local/share/Trash/files/a", "sftp://host/home/ann/.profile": "/home/ann/.profile",
	} {
		if got := n.readings(text, []string{"/work"}); !slices.Contains(got, want) {
			t.Errorf("%q gives %q, without %q", text, got, want)
		}
	}
}

func TestAPathIsFoundAmongOtherText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my key (old)")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"Open '" + path + "'", "my key (old) [" + path + "]", "1. " + path} {
		if got := (pathReader{}).mentioned(text); !slices.Equal(got, []string{path}) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func FuzzReadings(f *testing.F) {
	for _, text := range []string{"~", "~root/a", `"a" "`, "a:/", "file://", "$", "«/tmp»", "\xff/tmp"} {
		f.Add(text)
	}
	n := pathReader{proc.Environment{"HOME=/home/ann"}}
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range append(n.readings(text, []string{"/work"}), n.mentioned(text)...) {
			if !filepath.IsAbs(path) {
				t.Errorf("%q gives %q", text, path)
			}
		}
	})
}

func TestWhatAnArchiveUnpacksTo(t *testing.T) {
	dir := t.TempDir()
	var packed bytes.Buffer
	packer := tar.NewWriter(&packed)
	for _, name := range []string{"./new/deep/file", ".config/autostart/x"} {
		if err := packer.WriteHeader(&tar.Header{Name: name}); err != nil {
			t.Fatal(err)
		}
	}
	for _, err := range []error{
		packer.Close(), os.Mkdir(dir+"/.config", 0o700), os.WriteFile(dir+"/a.tar", packed.Bytes(), 0o600), os.WriteFile(dir+"/b.7z", []byte("7z"), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if got, want := unpacked(dir+"/a.tar", dir), []string{dir + "/new", dir + "/.config/autostart/x", dir + "/a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := unpacked(dir+"/b.7z", dir); !slices.Equal(got, []string{""}) {
		t.Errorf("an archive that cannot be read gives %q", got)
	}
}
