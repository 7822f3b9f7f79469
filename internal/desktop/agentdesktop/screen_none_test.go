//go:build !(darwin && cgo) && !portable

package agentdesktop

import (
	"errors"
	"testing"
)

func TestThisBuildSaysThatItCannotCapture(t *testing.T) {
	if screen, err := Screen(t.Context()); screen != nil || !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v, %v", screen, err)
	}
}
