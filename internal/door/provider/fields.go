package provider

import (
	"encoding/json"
	"image"
	"strings"
	"unicode/utf8"
)

// fields reads the members of one JSON object. It keeps the first fault in
// err, and reads as zero values from then on.
type fields struct {
	object value
	byKey  map[string]value
	// repeats are the second members under a key.
	repeats map[string]value
	// read lists the names that have been asked for.
	read []string
	err  error
}

func fieldsOf(object value) *fields {
	f := &fields{object: object, byKey: map[string]value{}, repeats: map[string]value{}}
	for _, member := range object.children {
		if _, repeated := f.byKey[member.key]; repeated {
			f.repeats[member.key] = member
		} else {
			f.byKey[member.key] = member
		}
	}
	return f
}

// member fails at a repeated key only once that is read, since most extra fields make no difference.
func (f *fields) member(name string) value {
	key := foldName(name)
	f.read = append(f.read, name)
	if repeat, repeated := f.repeats[key]; repeated {
		f.fail(repeat, "%q is given twice (case, _ and - do not make keys differ)", name)
	}
	return f.byKey[key]
}

func (f *fields) fail(at value, format string, args ...any) {
	if f.err == nil {
		f.err = at.errorf(format, args...)
	}
}

// optional finds the member with any of the names. Null counts as absent.
func (f *fields) optional(names ...string) (value, bool) {
	var found value
	var foundName string
	for _, name := range names {
		v := f.member(name)
		if v.token == nil {
			continue
		}
		if found.token != nil && (v.token != found.token || v.children != nil) {
			f.fail(v, "%q and %q conflict; give only one", foundName, name)
		}
		found, foundName = v, name
	}
	return found, found.token != nil
}

func (f *fields) required(names ...string) value {
	v, ok := f.optional(names...)
	if !ok {
		f.fail(f.object, "%q is missing or null", names[0])
	}
	return v
}

func (f *fields) text(name string, v value) string {
	text, ok := v.token.(string)
	if !ok {
		f.fail(v, "%q must be a string", name)
	}
	return text
}

// exactText is for text that will be sent. Both encoding/json and the UTF-16
// decoder turn what they cannot read into U+FFFD, which must not be typed in its place.
func (f *fields) exactText(name string) string {
	v := f.required(name)
	text := f.text(name, v)
	if strings.ContainsRune(text, utf8.RuneError) {
		f.fail(v, "%q holds invalid UTF-8, a lone surrogate or the replacement character", name)
	}
	return text
}

func (f *fields) number(name string, v value) json.Number {
	number, ok := v.token.(json.Number)
	if !ok {
		f.fail(v, "%q must be a number, without quotes", name)
	}
	return number
}

func (f *fields) whole(name string, v value) int {
	n, err := parseWhole(string(f.number(name, v)))
	if err != nil {
		f.fail(v, "%q %v", name, err)
	}
	return n
}

func (f *fields) wholeOrZero(name string) int {
	if v, ok := f.optional(name); ok {
		return f.whole(name, v)
	}
	return 0
}

func (f *fields) point(x, y string) image.Point {
	return image.Pt(f.whole(x, f.required(x)), f.whole(y, f.required(y)))
}

func (f *fields) fraction(name string, v value) float64 {
	n, err := f.number(name, v).Float64()
	if err != nil || n < 0 || n > 1 {
		f.fail(v, "%q must be between 0 and 1", name)
	}
	return n
}
