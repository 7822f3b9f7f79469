//go:build !darwin || cgo

package confirm

import (
	"bytes"
	"io"
	"log"
	"os"
	"path/filepath"
	"sync"
	"unicode"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
)

// typeface is one of Fyne's bundled fonts.
type typeface struct{ *font.Face }

var (
	regular   = lazyTypeface(theme.DefaultTextFont)
	bold      = lazyTypeface(theme.DefaultTextBoldFont)
	monospace = lazyTypeface(theme.DefaultTextMonospaceFont)
)

func lazyTypeface(bundled func() fyne.Resource) func() typeface {
	return sync.OnceValue(func() typeface {
		face, err := font.ParseTTF(bytes.NewReader(bundled().Content()))
		if err != nil {
			panic(err) // the font is compiled in
		}
		return typeface{face}
	})
}

// ResolveFace gives the font that draws r. It tries the system's last, since scanning them takes 60 ms.
func (t typeface) ResolveFace(r rune) *font.Face {
	switch {
	case has(t.Face, r):
		return t.Face
	case has(regular().Face, r):
		return regular().Face
	case has(monospace().Face, r):
		return monospace().Face
	}
	if fonts := systemFonts(); fonts != nil {
		if face := fonts.ResolveFace(r); face != nil {
			return face
		}
	}
	return t.Face
}

func has(face *font.Face, r rune) bool {
	_, found := face.NominalGlyph(r)
	return found
}

// drawable is false too where a font lists a character and has no ink for it that can be drawn.
func drawable(r rune) bool {
	face := regular().ResolveFace(r)
	glyph, found := face.NominalGlyph(r)
	data := face.GlyphData(glyph)
	outline, isOutline := data.(font.GlyphOutline)
	return found && data != nil && (!isOutline || len(outline.Segments) > 0 || unicode.IsSpace(r))
}

// systemFonts is nil if there are none. The scan fails unless it can write its index, so a homeless user gets a throwaway one.
var systemFonts = sync.OnceValue(func() *fontscan.FontMap {
	folder, err := fontCacheFolder()
	if err != nil {
		if folder, err = os.MkdirTemp("", "guard-fonts"); err != nil {
			return nil
		}
		defer os.RemoveAll(folder)
	}
	fonts := fontscan.NewFontMap(log.New(io.Discard, "", 0))
	if fonts.UseSystemFonts(folder) != nil {
		return nil // the card reports having none
	}
	fonts.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif}})
	return fonts
})

func fontCacheFolder() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, "guard")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	probe, err := os.CreateTemp(folder, "probe")
	if err != nil {
		return "", err
	}
	_ = probe.Close()
	return folder, os.Remove(probe.Name())
}
