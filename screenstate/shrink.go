package screenstate

import (
	"encoding/binary"
	"image"
)

const (
	// wholeWeight is the sum of a span's weights, which keeps each of a pixel's
	// four channels within 16 bits of one uint64.
	wholeWeight = 256
	lowBytes    = 0x00ff00ff00ff00ff
	halves      = 0x0080008000800080
)

// span is the run of source pixels that one pixel of the result averages.
type span struct {
	first   int
	weights []uint64
}

func spans(from, to int) []span {
	all, weights := make([]span, to), make([]uint64, 0, from+to)
	for i := range all {
		// In units of 1/to of a source pixel, the span runs from start for a length of from.
		start, begun, given := i*from, len(weights), 0
		for source := start / to; given < wholeWeight; source++ {
			covered := min((source+1)*to-start, from) * wholeWeight / from
			weights, given = append(weights, uint64(covered-given)), covered
		}
		all[i] = span{start / to, weights[begun:]}
	}
	return all
}

// rowsOf returns a function that fills rgb with row y of the area at the given size.
// Averaging by area keeps thin strokes of text that sampling would drop.
func rowsOf(screen *image.RGBA, area image.Rectangle, size image.Point) func(y int, rgb []byte) {
	source := func(y int) []byte { return screen.Pix[screen.PixOffset(area.Min.X, area.Min.Y+y):][:4*area.Dx()] }
	if size == area.Size() {
		return func(y int, rgb []byte) {
			for row := source(y); len(row) >= 4 && len(rgb) >= 3; row, rgb = row[4:], rgb[3:] {
				rgb[0], rgb[1], rgb[2] = row[0], row[1], row[2]
			}
		}
	}
	across, down := spans(area.Dx(), size.X), spans(area.Dy(), size.Y)
	sums := make([]uint64, area.Dx())
	return func(y int, rgb []byte) {
		clear(sums)
		for i, weight := range down[y].weights {
			row := source(down[y].first + i)
			for x := range sums {
				pixel := uint64(binary.LittleEndian.Uint32(row[4*x:]))
				sums[x] += (pixel | pixel<<24) & lowBytes * weight // red, blue, green, alpha
			}
		}
		for x, s := range across {
			sum := uint64(halves)
			for i, weight := range s.weights {
				sum += (sums[s.first+i] + halves) >> 8 & lowBytes * weight
			}
			rgb[3*x], rgb[3*x+1], rgb[3*x+2] = byte(sum>>8), byte(sum>>40), byte(sum>>24)
		}
	}
}
