package main

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
)

const scale = 2

func (d *desk) mayCapture() bool { return !d.on("no-permissions") && !d.on("no-screenshots") }

// screenshot gives a window with its shadow, as the real program does.
func (d *desk) screenshot(line commandLine) (any, error) {
	if !d.mayCapture() {
		return nil, &failure{"PERM_DENIED", "Screen Recording permission is missing"}
	}
	area, ground := windowBox.Inset(-12), color.RGBA{A: 0x40}
	if !d.active() {
		area = windowBox.Inset(-5)
	}
	if !line.has("window-id") && !line.has("app") {
		area, ground = image.Rect(0, 0, 640, 400), color.RGBA{0x20, 0x30, 0x50, 0xff}
	}
	picture := image.NewRGBA(scaled(area))
	fill(picture, area, ground)
	d.paint(picture)
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, picture); err != nil {
		return nil, err
	}
	data := object{"format": "png", "width": picture.Rect.Dx(), "height": picture.Rect.Dy(), "scale_factor": scale}
	if len(line.args) > 0 {
		data["path"] = line.args[0]
		return data, os.WriteFile(line.args[0], encoded.Bytes(), 0o600)
	}
	data["data"] = encoded.Bytes()
	return data, nil
}

// paint draws each control in a colour that follows from its text and state.
func (d *desk) paint(picture *image.RGBA) {
	for _, e := range d.window().flatten() {
		sum := crc32.ChecksumIEEE(fmt.Append(nil, e.id, e.name, e.value, e.states))
		shade := color.RGBA{0xc0 | byte(sum), 0xc0 | byte(sum>>8), 0xc0 | byte(sum>>16), 0xff}
		if d.on("greyed") {
			shade.B -= 0x20
		}
		fill(picture, e.box, shade)
	}
	titleBar := color.Gray{Y: 0xc0}
	if !d.active() {
		titleBar.Y = 0xd0
	}
	fill(picture, place(0, 0, windowBox.Dx(), 28), titleBar)
	if d.on("repaint") {
		fill(picture, place(20, 180, 4, 4), color.Black)
	}
}

func scaled(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: r.Min.Mul(scale), Max: r.Max.Mul(scale)}
}

func fill(picture *image.RGBA, area image.Rectangle, shade color.Color) {
	draw.Draw(picture, scaled(area), image.NewUniform(shade), image.Point{}, draw.Src)
}
