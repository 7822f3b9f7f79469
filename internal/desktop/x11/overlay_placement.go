//go:build !darwin || cgo

package x11

import (
	"image"
	"math"
	"strconv"
	"strings"

	"github.com/jezek/xgb/xproto"

	"guard/confirm"
)

// clearance is kept from the monitor's edge and from what the card avoids, in points.
const clearance = 10

// placement is what decides where the card goes, and how large.
type placement struct {
	monitor image.Rectangle
	scale   float32
	// pointer and target should stay uncovered, and window too if there is room.
	pointer, target, window image.Rectangle
}

func placementOn(conn *InputConn, request confirm.Request) (placement, error) {
	root := conn.Screen.Root
	pointer, _, err := queryPointer(conn.X, root)
	if err != nil {
		return placement{}, err
	}
	resources, err := xproto.GetProperty(conn.X, false, root, xproto.AtomResourceManager, xproto.AtomString, 0, 1<<16).Reply()
	if err != nil {
		return placement{}, err
	}
	p := placement{pointer: image.Rect(0, 0, 1, 1).Add(pointer), target: request.Outline}
	if request.Capture != nil {
		p.window = request.Capture.Bounds()
	}
	p.monitor = monitorHolding(monitors(conn), p.target, p.window, p.pointer)
	p.scale = scaleFor(string(resources.Value), p.monitor.Size())
	return p, nil
}

// monitors is never empty.
func monitors(conn *InputConn) (found []image.Rectangle) {
	whole := rectangle(0, 0, conn.Screen.WidthInPixels, conn.Screen.HeightInPixels)
	if _, err := conn.Enable("XINERAMA"); err == nil {
		for _, area := range askMonitors(conn.X) {
			if area.Overlaps(whole) {
				found = append(found, area.Intersect(whole))
			}
		}
	}
	if len(found) == 0 {
		return []image.Rectangle{whole}
	}
	return found
}

// monitorHolding gives the monitor with the middle of the first clue that is on one.
func monitorHolding(monitors []image.Rectangle, clues ...image.Rectangle) image.Rectangle {
	for _, clue := range clues {
		for _, monitor := range monitors {
			if !clue.Empty() && clue.Min.Add(clue.Size().Div(2)).In(monitor) {
				return monitor
			}
		}
	}
	return monitors[0]
}

// scaleFor follows Xft.dpi, or else the monitor's shorter side, in quarter steps.
func scaleFor(resources string, monitor image.Point) float32 {
	scale := float64(min(monitor.X, monitor.Y)) / 1080
	for line := range strings.Lines(resources) {
		if value, ok := strings.CutPrefix(line, "Xft.dpi:"); ok {
			if dpi, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil && dpi > 0 {
				scale = dpi / 96
			}
		}
	}
	return float32(min(max(math.Round(scale*4)/4, 1), 4))
}

func (p placement) gap() int { return int(clearance * p.scale) }

func (p placement) room() image.Rectangle { return p.monitor.Inset(p.gap()) }

// corner places a card nearest the centre among the spots that hide least.
func (p placement) corner(size image.Point) image.Point {
	room := p.room()
	centred := room.Min.Add(room.Size().Sub(size).Div(2))
	avoided := []struct {
		area image.Rectangle
		cost int
	}{{p.target, 4}, {p.pointer, 2}, {p.window, 1}}
	xs, ys := []int{centred.X}, []int{centred.Y}
	for _, a := range avoided {
		xs = append(xs, a.area.Min.X-p.gap()-size.X, a.area.Max.X+p.gap())
		ys = append(ys, a.area.Min.Y-p.gap()-size.Y, a.area.Max.Y+p.gap())
	}
	best, bestCost, bestDistance := centred, math.MaxInt, 0.0
	for _, x := range xs {
		for _, y := range ys {
			spot := image.Pt(max(room.Min.X, min(x, room.Max.X-size.X)), max(room.Min.Y, min(y, room.Max.Y-size.Y)))
			cost, distance := 0, math.Hypot(float64(spot.X-centred.X), float64(spot.Y-centred.Y))
			for _, a := range avoided {
				if a.area.Overlaps(image.Rectangle{spot, spot.Add(size)}) {
					cost += a.cost
				}
			}
			if cost < bestCost || cost == bestCost && distance < bestDistance {
				best, bestCost, bestDistance = spot, cost, distance
			}
		}
	}
	return best
}
