package pattern

import "testing"

func FuzzWhatIsWrittenMatchesItself(f *testing.F) {
	for _, seed := range []string{`del*`, `^(a|b`, `/a/i`, `a\“, b\*|1,2`, `"`, "\xff%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Compile(text)
		for _, reading := range append(append(Alternatives(text), Programs(text)...), text) {
			if !Match(reading, Literal(reading)) || !MatchProgram(reading, reading) {
				t.Errorf("%q does not match itself", reading)
			}
		}
	})
}
