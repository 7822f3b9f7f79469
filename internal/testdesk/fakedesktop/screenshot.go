package main

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"os"
	"slices"
)

// A window comes as on a Retina display. The whole screen is mostly just hashed, and is small to save time.
const (
	windowScale = 2
	screenScale = 0.25
)

// canvas is a picture that is painted in points.
type canvas struct {
	*image.RGBA
	scale float64
}

func (d *desk) mayCapture() bool { return !d.on("no-permissions") && !d.on("no-screenshots") }

// screenshot gives a window with its shadow, as the real program does.
func (d *desk) screenshot(line commandLine) (any, error) {
	if !d.mayCapture() {
		return nil, &failure{"PERM_DENIED", "Screen Recording permission is missing"}
	}
	picture := canvas{scale: windowScale}
	area, ground := windowBox.Inset(-12), color.RGBA{A: 0x40}
	if !d.active() {
		area = windowBox.Inset(-5)
	}
	if !line.has("window-id") && !line.has("app") {
		area, ground = image.Rect(0, 0, 640, 400), color.RGBA{0x20, 0x30, 0x50, 0xff}
		picture.scale = screenScale
	}
	picture.RGBA = image.NewRGBA(picture.scaled(area))
	picture.fill(area, ground)
	d.paint(picture)
	encoded := picture.png()
	data := object{"format": "png", "width": picture.Rect.Dx(), "height": picture.Rect.Dy(), "scale_factor": picture.scale}
	if len(line.args) > 0 {
		data["path"] = line.args[0]
		return data, os.WriteFile(line.args[0], encoded, 0o600)
	}
	data["data"] = encoded
	return data, nil
}

// paint draws each control in a colour that follows from its text and state.
func (d *desk) paint(picture canvas) {
	for _, e := range d.window().flatten() {
		sum := crc32.ChecksumIEEE(fmt.Append(nil, e.id, e.name, e.value, e.states))
		shade := color.RGBA{0xc0 | byte(sum), 0xc0 | byte(sum>>8), 0xc0 | byte(sum>>16), 0xff}
		if d.on("greyed") {
			shade.B -= 0x20
		}
		picture.fill(e.box, shade)
	}
	titleBar := color.Gray{Y: 0xc0}
	if !d.active() {
		titleBar.Y = 0xd0
	}
	picture.fill(place(0, 0, windowBox.Dx(), 28), titleBar)
	if d.on("repaint") {
		picture.fill(place(20, 180, 4, 4), color.Black)
	}
}

func (c canvas) scaled(r image.Rectangle) image.Rectangle {
	at := func(point int) int { return int(float64(point) * c.scale) }
	return image.Rect(at(r.Min.X), at(r.Min.Y), at(r.Max.X), at(r.Max.Y))
}

func (c canvas) fill(area image.Rectangle, shade color.Color) {
	draw.Draw(c.RGBA, c.scaled(area), image.NewUniform(shade), image.Point{}, draw.Src)
}

// png encodes the rows unfiltered. Package png would filter them, and that and
// undoing it took half of the tests' time. Only black is translucent here, so
// premultiplied colours are also plain ones.
func (c canvas) png() []byte {
	var rows bytes.Buffer
	packer, _ := zlib.NewWriterLevel(&rows, zlib.BestSpeed) // the level is valid, and a buffer takes every write
	for row := range slices.Chunk(c.Pix, c.Stride) {
		_, _ = packer.Write([]byte{0}) // no filter
		_, _ = packer.Write(row)
	}
	_ = packer.Close()
	number := func(to []byte, n int) []byte { return binary.BigEndian.AppendUint32(to, uint32(n)) }
	file := []byte("\x89PNG\r\n\x1a\n")
	chunk := func(kind string, data []byte) {
		body := append([]byte(kind), data...)
		file = number(append(number(file, len(data)), body...), int(crc32.ChecksumIEEE(body)))
	}
	const bitDepth, rgba = 8, 6
	chunk("IHDR", append(number(number(nil, c.Rect.Dx()), c.Rect.Dy()), bitDepth, rgba, 0, 0, 0))
	chunk("IDAT", rows.Bytes())
	chunk("IEND", nil)
	return file
}
