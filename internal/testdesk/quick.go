package testdesk

import "testing"

// SkipIfQuick leaves a test that needs a desktop out of make quick.
func SkipIfQuick(t testing.TB) {
	if testing.Short() {
		t.Skip("it needs a desktop")
	}
}
