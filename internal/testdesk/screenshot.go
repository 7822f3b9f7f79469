package testdesk

import (
	"bytes"
	"image/png"
	"os"
)

// SaveScreenshot writes the whole screen to a PNG file.
func (p *Person) SaveScreenshot(path string) error {
	screen, err := p.Screenshot()
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, screen); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o644)
}
