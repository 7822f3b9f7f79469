package jsonfield

import (
	"bytes"
	"encoding/json"
)

// Repeated finds a field that an object in valid JSON has twice, of which json.Unmarshal would keep only the last.
func Repeated(data []byte) (name string, found bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return repeatedIn(decoder)
}

func repeatedIn(decoder *json.Decoder) (string, bool) {
	opening, _ := decoder.Token()
	if opening != json.Delim('{') && opening != json.Delim('[') {
		return "", false
	}
	seen := map[string]bool{}
	for decoder.More() {
		if opening == json.Delim('{') {
			key, err := decoder.Token()
			name, _ := key.(string)
			if err != nil || seen[Fold(name)] {
				return name, err == nil
			}
			seen[Fold(name)] = true
		}
		before := decoder.InputOffset()
		if name, found := repeatedIn(decoder); found || decoder.InputOffset() == before {
			return name, found
		}
	}
	_, _ = decoder.Token() // the closing bracket
	return "", false
}
