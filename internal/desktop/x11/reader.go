package x11

import "encoding/binary"

// WireReader walks a message. Past the end it yields zeros and sets Truncated, so
// that a parser checks once.
type WireReader struct {
	Order     binary.ByteOrder
	Rest      []byte
	Truncated bool
}

// Take gives the next n bytes or, past the end, four zeros.
func (r *WireReader) Take(n int) []byte {
	if n < 0 || n > len(r.Rest) {
		r.Rest, r.Truncated = nil, true
		return make([]byte, 4)
	}
	taken := r.Rest[:n]
	r.Rest = r.Rest[n:]
	return taken
}

// Uint16 takes two bytes.
func (r *WireReader) Uint16() uint16 { return r.Order.Uint16(r.Take(2)) }

// Uint32 takes four bytes.
func (r *WireReader) Uint32() uint32 { return r.Order.Uint32(r.Take(4)) }
