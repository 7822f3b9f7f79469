package audit

import (
	"crypto/sha256"
	"encoding/binary"
)

const chainDomain = "guard audit row v1\x00"

type rowKind string

const (
	intentRow  rowKind = "intent"
	outcomeRow rowKind = "outcome"
)

// row is one link of the chain. The zero row stands before the first.
type row struct {
	seq    int64
	action int64
	kind   rowKind
	micros int64 // since 1970, UTC
	// body is JSON, hashed as stored, so a later release can add fields
	// without changing how older rows verify.
	body string
	hash []byte
}

// hashAfter covers every column of r, and through previous every earlier row.
func (r row) hashAfter(previous row) []byte {
	input := []byte(chainDomain)
	for _, number := range []int64{r.seq, r.action, r.micros} {
		input = binary.BigEndian.AppendUint64(input, uint64(number))
	}
	for _, field := range []string{string(r.kind), r.body, string(previous.hash)} {
		input = binary.BigEndian.AppendUint64(input, uint64(len(field)))
		input = append(input, field...)
	}
	sum := sha256.Sum256(input)
	return sum[:]
}
