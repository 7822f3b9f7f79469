package screenstate

import (
	"fmt"
	"image"
	"math/bits"

	"github.com/corona10/goimagehash"

	"guard/action"
)

// maxHashDistance lets a clock (0) or a tooltip (8) pass; a new window scores more.
const maxHashDistance = 10

// Hash is the perceptual hash of a whole screen.
func Hash(screen *image.RGBA) (uint64, error) {
	hash, err := goimagehash.PerceptionHash(screen)
	if err != nil {
		return 0, fmt.Errorf("cannot hash the screen: %w", err)
	}
	return hash.GetHash(), nil
}

func compareHashes(before, after uint64) error {
	if distance := bits.OnesCount64(before ^ after); distance > maxHashDistance {
		return &Change{action.ScreenChanged, fmt.Sprintf("the rest of the screen changed (hash distance %d, limit %d)", distance, maxHashDistance)}
	}
	return nil
}
