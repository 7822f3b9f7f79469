package policy

import "testing"

func FuzzWhatIsWrittenMatchesItself(f *testing.F) {
	for _, seed := range []string{`del*`, `^(a|b`, `/a/i`, `a\“, b\*|1,2`, `"`, "\xff%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = compilePattern(text)
		for _, reading := range append(append(alternatives(text), ProgramsMeant(text)...), text) {
			if !matchPattern(reading, Unescape(reading)) || !MatchProgram(reading, reading) {
				t.Errorf("%q does not match itself", reading)
			}
		}
	})
}
