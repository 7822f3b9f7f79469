package jsonfield

import "testing"

func TestRepeated(t *testing.T) {
	for data, want := range map[string]string{
		`{"a":1,"b":{"a":2},"c":["a","a"]}`: "", `[{"a":1},{"a":1}]`: "", `7`: "", ``: "",
		`{"to_x":1,"toX":2}`: "toX", `[{"b":[1e999,{"a":{},"a":2}]}]`: "a",
	} {
		if got, found := Repeated([]byte(data)); got != want || found != (want != "") {
			t.Errorf("%s: got %q, %t", data, got, found)
		}
	}
}

func FuzzRepeated(f *testing.F) {
	f.Add(`[{"a":1,"a"`)
	f.Fuzz(func(t *testing.T, data string) {
		if name, found := Repeated([]byte(data)); !found && name != "" {
			t.Errorf("got %q", name)
		}
	})
}
