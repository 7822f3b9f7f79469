package screenstate

import (
	"fmt"
	"image"
	"math/bits"

	"github.com/corona10/goimagehash"

	"guard/action"
)

const (
	// maxHashDistance: harmless changes such as a tooltip scored at most 8.
	maxHashDistance = 10
	// shrunkSide is well above the 64 pixels that the hash looks at.
	shrunkSide = 128
)

// Hash is the perceptual hash of a whole screen.
func Hash(screen *image.RGBA) (uint64, error) {
	hash, err := goimagehash.PerceptionHash(shrink(screen))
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

// shrink averages blocks into grey, which costs far less than the library's
// own resampling of a large screen.
func shrink(screen *image.RGBA) *image.Gray {
	area := screen.Rect
	block := max(1, min(area.Dx(), area.Dy())/shrunkSide)
	small := image.NewGray(image.Rect(0, 0, area.Dx()/block, area.Dy()/block))
	sums := make([]int, small.Rect.Dx())
	for y := range small.Rect.Dy() {
		clear(sums)
		for line := range block {
			row := screen.Pix[screen.PixOffset(area.Min.X, area.Min.Y+y*block+line):]
			for x := range sums {
				for cell := row[4*block*x:][:4*block]; len(cell) >= 4; cell = cell[4:] {
					sums[x] += 299*int(cell[0]) + 587*int(cell[1]) + 114*int(cell[2])
				}
			}
		}
		for x, sum := range sums {
			small.Pix[y*small.Stride+x] = byte(sum / (1000 * block * block))
		}
	}
	return small
}
