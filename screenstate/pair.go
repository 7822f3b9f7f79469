package screenstate

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"

	"guard/action"
)

// This file turns saved screenshots and facts into states. Its errors wrap action.ErrInvalid.

const (
	maxFileSize = 128 << 20
	maxPixels   = 16384 * 8192
)

// Pair names two screenshots of one window.
type Pair struct {
	Before, After string
	// Facts is optional.
	Facts         string
	Window, Caret image.Rectangle
}

// Load reads the files.
func (p Pair) Load() (before, after State, err error) {
	if before, err = p.loadPixels(p.Before); err != nil {
		return before, after, err
	}
	if after, err = p.loadPixels(p.After); err != nil || p.Facts == "" {
		return before, after, err
	}
	data, err := readFile(p.Facts)
	if err != nil {
		return before, after, err
	}
	if err := applyFacts(data, &before, &after); err != nil {
		return before, after, fmt.Errorf("%w: %s: %w", action.ErrInvalid, p.Facts, err)
	}
	return before, after, nil
}

func (p Pair) loadPixels(path string) (State, error) {
	screen, err := readPNG(path)
	if err != nil {
		return State{}, err
	}
	if !p.Window.In(screen.Rect) {
		return State{}, fmt.Errorf("%w: the window reaches outside %s, which is %dx%d", action.ErrInvalid, path, screen.Rect.Dx(), screen.Rect.Dy())
	}
	hash, err := Hash(screen)
	return State{Pixels: []*image.RGBA{Copy(screen, p.Window)}, Caret: p.Caret, Screen: hash}, err
}

func readPNG(path string) (*image.RGBA, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err == nil && size.Width*size.Height > maxPixels {
		return nil, fmt.Errorf("%w: %s is %dx%d, past the limit of %d pixels", action.ErrInvalid, path, size.Width, size.Height, maxPixels)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", action.ErrInvalid, path, err)
	}
	return Copy(decoded, decoded.Bounds()), nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", action.ErrInvalid, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", action.ErrInvalid, err)
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%w: %s is past the limit of %d MiB", action.ErrInvalid, path, maxFileSize>>20)
	}
	return data, nil
}
