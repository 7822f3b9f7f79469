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
		return nil, fmt.Errorf("the screen is now %dx%d, and no longer holds the area to send", screen.Rect.Dx(), screen.Rect.Dy())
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
	} else if compressor, err = zlib.NewWriterLevel(&out, zlib.BestSpeed); err != nil {
		return nil, err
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
