package provider

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"guard/internal/jsonfield"
	"guard/internal/safetext"
)

const (
	maxNesting   = 32
	maxBatchSize = 256
)

// value is a JSON value that keeps what json.Unmarshal loses: its place in the
// input, and repeated keys.
type value struct {
	// token is a string, bool, json.Number or nil, or the opening json.Delim.
	token json.Token
	// offset is just past token.
	offset int64
	// name is set on the children of an object, and key is its folded form.
	name, key string
	// label is what messages call it, which may be another of its names.
	label    string
	children []value
}

func (v value) isObject() bool { return v.token == json.Delim('{') }
func (v value) isArray() bool  { return v.token == json.Delim('[') }

// placedError is a fault at an offset in the input.
type placedError struct {
	offset int64
	error
}

func (v value) errorf(format string, args ...any) error {
	return placedError{v.offset, fmt.Errorf(format, args...)}
}

// jsonReader reads top-level values one at a time, never waiting for input
// beyond the end of an object or array.
type jsonReader struct {
	input   *stream
	decoder *json.Decoder
	// limitsBatches stops at a batch in guard's own format as soon as it is too long.
	limitsBatches bool
}

func newJSONReader(r io.Reader) *jsonReader {
	input := newStream(r)
	decoder := json.NewDecoder(input)
	decoder.UseNumber()
	return &jsonReader{input: input, decoder: decoder}
}

// readValues yields what parse makes of each top-level value, and stops after
// the first error, to which it adds the line. parse fails with a placedError.
func readValues[T any](reader *jsonReader, expected string, parse func(v value, line int) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for first := true; ; first = false {
			var parsed, none T
			v, err := reader.next()
			if err == nil {
				parsed, err = parse(v, reader.input.line(v.offset))
			}
			placed, failed := errors.AsType[placedError](err)
			switch {
			case failed:
				yield(none, invalid(fmt.Sprintf("line %d: ", reader.input.line(placed.offset)), placed))
				return
			case err != nil && first:
				yield(none, invalid("line 1: ", errors.New("the input is empty; expected "+expected)))
				return
			case err != nil || !yield(parsed, nil):
				return
			}
		}
	}
}

// next returns io.EOF only between values.
func (r *jsonReader) next() (value, error) {
	r.input.moveMark(r.decoder.InputOffset())
	r.decoder.More() // skips the space before the value, which is no part of its size
	r.input.moveMark(r.decoder.InputOffset())
	return r.readValue("", 0)
}

func (r *jsonReader) readValue(name string, depth int) (value, error) {
	key := name
	if !strings.HasPrefix(key, "_") { // "_id" is a store's or an SDK's own field, not "id"
		key = jsonfield.Fold(key)
	}
	token, err := r.readToken(depth)
	v := value{token: token, offset: r.decoder.InputOffset(), name: name, key: key}
	if err != nil || !v.isObject() && !v.isArray() {
		return v, err
	}
	if depth == maxNesting {
		return v, v.errorf("the JSON is nested past the limit of %d levels", maxNesting)
	}
	isBatch := r.limitsBatches && v.isArray() && (depth == 0 || depth == 1 && key == batchKey)
	for r.decoder.More() {
		child, err := r.readChild(v, depth+1)
		if err != nil {
			return v, err
		}
		if isBatch && len(v.children) == maxBatchSize {
			return v, child.errorf("the batch is past the limit of %d actions", maxBatchSize)
		}
		v.children = append(v.children, child)
	}
	_, err = r.readToken(depth + 1)
	return v, err
}

func (r *jsonReader) readChild(parent value, depth int) (value, error) {
	if parent.isArray() {
		return r.readValue("", depth)
	}
	token, err := r.readToken(depth)
	if err != nil {
		return value{}, err
	}
	name, _ := token.(string)
	return r.readValue(name, depth)
}

func (r *jsonReader) readToken(depth int) (json.Token, error) {
	token, err := r.decoder.Token()
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case err == nil, errors.Is(err, io.EOF) && depth == 0:
		return token, err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the JSON ends before its value is complete")
	case isSyntax:
		err = errors.New("not valid JSON: " + syntaxCause(syntax))
	}
	return nil, placedError{r.decoder.InputOffset(), err}
}

// syntaxCause rewords encoding/json's message, which quotes a character that
// may be part of the text to type.
func syntaxCause(err *json.SyntaxError) string {
	for _, c := range []struct{ context, cause string }{
		{"in string literal", `a string holds a raw line break or control character (write \n or \t), or lacks its closing quote`},
		{"escape", `a string holds a bad escape (write a backslash as \\)`},
		{"'`' looking for", "take away the Markdown fence or backticks round it"},
		{"'N' looking for", "NaN and None are not JSON; write a number or null, and put double quotes round a string"},
		{"'I' looking for", "Infinity is not JSON; write a number, and put double quotes round a string"},
		{"numeric literal", "a number is malformed"},
		{"after object key:value pair", "expected a comma or } after a value"},
		{"after object key", "expected a colon after a key"},
		{"after array element", "expected a comma or ] after a value"},
	} {
		if strings.Contains(err.Error(), c.context) {
			return c.cause
		}
	}
	return "unexpected character (keys and strings need double quotes; comments and trailing commas are not allowed)"
}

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
