//go:build !darwin || cgo

package x11

import (
	"fmt"
	"image"
	"math/bits"

	"github.com/jezek/xgb/xproto"
)

// pixelFormat is how the screen stores a colour.
type pixelFormat struct {
	depth     byte
	bytes     int
	rowPad    int // bytes
	bigEndian bool
	// levels holds each channel's bits in a pixel, by red, green or blue value.
	levels *[3][256]uint32
}

func screenFormat(conn *Conn) (pixelFormat, error) {
	setup, screen := xproto.Setup(conn.X), conn.Screen
	format := pixelFormat{depth: screen.RootDepth, bigEndian: setup.ImageByteOrder == xproto.ImageOrderMSBFirst}
	for _, f := range setup.PixmapFormats {
		if f.Depth == screen.RootDepth {
			format.bytes, format.rowPad = int(f.BitsPerPixel)/8, int(f.ScanlinePad)/8
		}
	}
	for _, depth := range screen.AllowedDepths {
		for _, visual := range depth.Visuals {
			if visual.VisualId == screen.RootVisual && visual.Class == xproto.VisualClassTrueColor && format.bytes > 0 {
				format.levels = channelLevels(visual.RedMask, visual.GreenMask, visual.BlueMask)
				return format, nil
			}
		}
	}
	return pixelFormat{}, fmt.Errorf("the screen, of depth %d, is not true colour", screen.RootDepth)
}

func channelLevels(masks ...uint32) *[3][256]uint32 {
	var levels [3][256]uint32
	for channel, mask := range masks {
		shift := bits.TrailingZeros32(mask)
		for value := range uint32(256) {
			levels[channel][value] = (value*(mask>>shift) + 127) / 255 << shift
		}
	}
	return &levels
}

func (f pixelFormat) stride(width int) int {
	return (width*f.bytes + f.rowPad - 1) / f.rowPad * f.rowPad
}

// green reads that channel of the pixel at the start of data, from 0 to 255.
func (f pixelFormat) green(data []byte) int {
	var pixel uint32
	for i := range f.bytes {
		pixel |= uint32(data[i]) << (8 * i)
	}
	if f.bigEndian {
		pixel = bits.ReverseBytes32(pixel) >> (32 - 8*f.bytes)
	}
	mask := f.levels[1][255]
	return int(uint64(pixel&mask) * 255 / uint64(mask))
}

func (f pixelFormat) encode(picture *image.RGBA, area image.Rectangle) []byte {
	stride := f.stride(area.Dx())
	data := make([]byte, stride*area.Dy())
	for y := range area.Dy() {
		from, to := picture.Pix[picture.PixOffset(area.Min.X, area.Min.Y+y):], data[y*stride:]
		for x := range area.Dx() {
			pixel := f.levels[0][from[4*x]] | f.levels[1][from[4*x+1]] | f.levels[2][from[4*x+2]]
			if f.bigEndian {
				pixel = bits.ReverseBytes32(pixel) >> (32 - 8*f.bytes)
			}
			for i := range f.bytes {
				to[x*f.bytes+i] = byte(pixel >> (8 * i))
			}
		}
	}
	return data
}
