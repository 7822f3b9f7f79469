package provider

import (
	"bytes"
	"errors"
	"io"

	"guard/internal/safetext"
)

const (
	maxValueSize = 1 << 20
	bom          = "\ufeff"
)

var errTooLarge = errors.New("the JSON value is past the limit of 1 MiB")

// stream is UTF-8 input that stops maxValueSize past its mark, and can turn
// an offset after the mark into a line number.
type stream struct {
	source    io.Reader
	mark      int64
	markLine  int
	sinceMark []byte
	// bomBytes is how much of a BOM the current line has begun with; len(bom) once past that.
	bomBytes int
}

func newStream(r io.Reader) *stream {
	return &stream{source: safetext.NewReader(r), markLine: 1}
}

func (s *stream) Read(p []byte) (int, error) {
	room := maxValueSize - len(s.sinceMark)
	if room == 0 {
		return 0, errTooLarge
	}
	n, err := s.source.Read(p[:min(len(p), room)])
	s.blankBOMs(p[:n])
	s.sinceMark = append(s.sinceMark, p[:n]...)
	return n, err
}

// blankBOMs hides those that joined files leave at the start of a line, which no JSON string can reach.
func (s *stream) blankBOMs(p []byte) {
	for i, b := range p {
		switch {
		case b == '\n':
			s.bomBytes = 0
		case s.bomBytes < len(bom) && b == bom[s.bomBytes]:
			p[i] = ' '
			s.bomBytes++
		default:
			s.bomBytes = len(bom)
		}
	}
}

func (s *stream) moveMark(offset int64) {
	s.markLine = s.line(offset)
	s.sinceMark = s.sinceMark[offset-s.mark:]
	s.mark = offset
}

func (s *stream) line(offset int64) int {
	return s.markLine + bytes.Count(s.sinceMark[:offset-s.mark], []byte("\n"))
}
