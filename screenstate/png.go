package screenstate

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"sync"
)

// compressors holds *zlib.Writer, each about a megabyte of tables.
var compressors sync.Pool

// PNG encodes the part of a capture that s.Real names, at the size s.Sent.
//
// It writes the format itself because image/png tries five filters on every
// row, which takes most of its time, and needs a whole scaled copy first.
func (s Scale) PNG(screen *image.RGBA) ([]byte, error) {
	if s.Real.Empty() || !s.Real.In(screen.Rect) {
		return nil, fmt.Errorf("the screen is now %s, and no longer holds the area to send", sizeText(screen.Rect.Size()))
	}
	data, err := compressRows(rowsOf(screen, s.Real, s.Sent), s.Sent)
	if err != nil {
		return nil, err
	}
	const bitDepth, opaqueRGB = 8, 2
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(s.Sent.X)), uint32(s.Sent.Y))
	file := append(make([]byte, 0, len(data)+64), "\x89PNG\r\n\x1a\n"...)
	file = appendChunk(file, "IHDR", append(header, bitDepth, opaqueRGB, 0, 0, 0))
	return appendChunk(appendChunk(file, "IDAT", data), "IEND", nil), nil
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

func compressRows(fill func(y int, rgb []byte), size image.Point) (data []byte, err error) {
	var out bytes.Buffer
	compressor, reused := compressors.Get().(*zlib.Writer)
	if reused {
		compressor.Reset(&out)
	} else {
		compressor, _ = zlib.NewWriterLevel(&out, zlib.BestSpeed) // only a bad level fails
	}
	defer compressors.Put(compressor)

	// Most of a desktop repeats the row above, which this filter turns into zeros.
	const filterUp = 2
	length := 3 * size.X
	padded := (length + 7) &^ 7
	row, above, filtered := make([]byte, padded), make([]byte, padded), make([]byte, 1+padded)
	filtered[0] = filterUp
	for y := 0; y < size.Y && err == nil; y++ {
		fill(y, row)
		subtract(filtered[1:], row, above)
		_, err = compressor.Write(filtered[:1+length])
		row, above = above, row
	}
	err = errors.Join(err, compressor.Close())
	return out.Bytes(), err
}

// subtract takes b from a bytewise, eight at a time.
func subtract(difference, a, b []byte) {
	const highBits = 0x8080808080808080
	for i := 0; i < len(a); i += 8 {
		x, y := binary.LittleEndian.Uint64(a[i:]), binary.LittleEndian.Uint64(b[i:])
		binary.LittleEndian.PutUint64(difference[i:], ((x|highBits)-(y&^highBits))^((x^^y)&highBits))
	}
}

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
