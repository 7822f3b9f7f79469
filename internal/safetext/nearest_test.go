package safetext

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"sh", "tar", "thunar", "gimp", "imp", "mousepad", "prompt_timeout"}
	for typed, want := range map[string]string{"thunra": "thunar", "gmip": "gimp", "mouse": "mousepad", "timeout": "prompt_timeout", "gimpp": "gimp"} {
		if got := Nearest(typed, known); got != want {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}

func TestALongerWordMayHaveMoreSlips(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"lable", "label"}: true, {"lbale", "label"}: false, {"modifeir", "modifiers"}: true, {"vie", "via"}: false, {"", "hold"}: false,
	} {
		if got := Slip(pair[0], pair[1]); got != want {
			t.Errorf("%v: got %t", pair, got)
		}
	}
}
