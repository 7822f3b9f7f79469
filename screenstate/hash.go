package screenstate

import (
	"encoding/binary"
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
	hash, err := goimagehash.PerceptionHash(thumbnail(screen))
	if err != nil {
		return 0, fmt.Errorf("cannot hash the screen: %w", err)
	}
	return hash.GetHash(), nil
}

// thumbnail averages squares of pixels, at a fraction of the cost of the library's
// own scaling, and leaves that several times the detail that it keeps.
func thumbnail(screen *image.RGBA) *image.RGBA {
	const leastSide, maxFactor = 256, 16 // 16 x 16 bytes add up within 16 bits
	factor := min(screen.Rect.Dx()/leastSide, screen.Rect.Dy()/leastSide, maxFactor)
	if factor < 2 {
		return screen
	}
	small := image.NewRGBA(image.Rectangle{Max: screen.Rect.Size().Div(factor)})
	sums, area := make([]uint64, small.Rect.Dx()), uint64(factor*factor)
	for y := range small.Rect.Dy() {
		clear(sums)
		for line := y * factor; line < (y+1)*factor; line++ {
			row := screen.Pix[line*screen.Stride:]
			for x := range sums {
				sums[x] += sumOfPixels(row[4*x*factor:][:4*factor])
			}
		}
		for x, sum := range sums {
			red, green, blue := sum&0xffff/area, sum>>32&0xffff/area, sum>>16&0xffff/area
			copy(small.Pix[y*small.Stride+4*x:], []byte{byte(red), byte(green), byte(blue), 0xff})
		}
	}
	return small
}

// sumOfPixels adds red, blue and green in 16 bits each, from the lowest up.
func sumOfPixels(pixels []byte) (sum uint64) {
	for ; len(pixels) >= 4; pixels = pixels[4:] {
		pixel := uint64(binary.LittleEndian.Uint32(pixels))
		sum += pixel&0xff00ff | pixel&0xff00<<24
	}
	return sum
}

func compareHashes(before, after uint64) error {
	if distance := bits.OnesCount64(before ^ after); distance > maxHashDistance {
		what := fmt.Sprintf("the rest of the screen changed (hash distance %d, limit %d)", distance, maxHashDistance)
		return &Change{Reason: action.ScreenChanged, What: what}
	}
	return nil
}
