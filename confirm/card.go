//go:build !darwin || cgo

package confirm

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"fyne.io/fyne/v2/canvas"

	"guard/action"
)

// In points.
const (
	usualWidth      = 520
	widestWidth     = 740
	commandWidth    = 1100
	usualPreview    = 220
	smallestPreview = 96
	badgeSize       = 44
	factLabelWidth  = 88
	panelPaddingX   = 12
	panelPaddingY   = 8
	headlineIndent  = badgeSize + 14
)

// card is the laid-out request. Its footer is drawn apart, since only that changes.
type card struct {
	scale         float32
	width, height float32
	lineLimit     int // for any one text
	body          sheet
	preview       preview
	footer        footer
}

func (c *card) layOut(request Request, maxHeight float32) {
	words := wording{request, &cleaner{drawable: drawable}}
	accent := accentFor(request.Classes)

	c.addHeader(words, accent)
	c.addText(strongStyle.in(accent), words.plain(request.Consequence), 3)
	c.addObject(words)
	c.addCommand(words)
	c.addDetails(words)
	c.addPanel(factStyle.in(cautionColour), cautionPanel, words.warning(), 3)
	previewTop := c.height
	c.addFacts(words.facts())
	c.addText(noteStyle, words.ignoredClaim(), 2)
	c.addText(noteStyle.in(cautionColour), words.pixelNotice(), 2)
	c.addText(noteStyle.in(cautionColour), words.plain(request.Notice), 2)
	c.addOffer(words)
	c.addText(noteStyle.in(cautionColour), words.fontNotice(), 2)
	c.height += 4

	// The preview goes in last, since it takes what height the text has left.
	if request.Capture != nil && !request.Capture.Bounds().Empty() {
		spare := maxHeight - c.height - footerHeight(request) - gap
		height := min(usualPreview, float32(request.Capture.Bounds().Dy())/c.scale+2*gap, float32(math.Floor(float64(spare))))
		c.preview = preview{request.Capture, request.Outline, box{margin, previewTop, c.textWidth(), max(height, smallestPreview)}}
		c.body.makeRoom(previewTop, c.preview.well.h+gap)
		c.body.panel(c.preview.well, wellColour, panelRadius)
		c.height += c.preview.well.h + gap
	}
	c.footer = newFooter(request, c.height, c.width)
	c.height += footerHeight(request)
}

// accentFor keeps red for what guard knows to be harmful.
func accentFor(classes []action.Class) color.RGBA {
	if len(classes) == 0 || classes[0] == action.Unknown || classes[0] == action.Warning || classes[0] == action.Ordinary {
		return cautionColour
	}
	return dangerColour
}

func (c *card) textWidth() float32 { return c.width - 2*margin }

func (c *card) fit(st style, words phrase, width float32, maxLines int) []string {
	return st.fit(words, width, min(maxLines, c.lineLimit))
}

func (c *card) addHeader(words wording, accent color.RGBA) {
	badge := box{margin, margin + 1, badgeSize, badgeSize}
	c.body.place(&canvas.Circle{FillColor: accent}, badge)
	c.body.panel(box{badge.x + 20, badge.y + 10, 4, 16}, cardColour, 2)
	c.body.place(&canvas.Circle{FillColor: cardColour}, box{badge.x + 19, badge.y + 29, 6, 6})

	name := noteStyle.in(deadColour).text("guard")
	nameWidth := name.width
	c.body.write(name, box{c.width - margin - nameWidth, margin, nameWidth, factStyle.line})

	const x = margin + headlineIndent
	width, asker := c.textWidth()-headlineIndent, factStyle.in(mutedColour)
	y := c.body.paragraph(asker, asker.fit(words.asker(), width-nameWidth-gap, 1), x, margin, width)
	c.height = c.body.paragraph(headlineStyle, c.fit(headlineStyle, words.headline(), width, 2), x, y, width)
	c.height = max(c.height, badge.y+badge.h) + gap + 2
}

func (c *card) addText(st style, words phrase, maxLines int) {
	if lines := c.fit(st, words, c.textWidth(), maxLines); len(lines) > 0 {
		c.height = c.body.paragraph(st, lines, margin, c.height, c.textWidth()) + gap
	}
}

func (c *card) addPanel(st style, fill color.Color, words phrase, maxLines int) {
	c.addLinesOnPanel(st, fill, c.fit(st, words, c.panelWidth(), maxLines))
}

func (c *card) panelWidth() float32 { return c.textWidth() - 2*panelPaddingX }

func (c *card) addLinesOnPanel(st style, fill color.Color, lines []string) {
	if len(lines) == 0 {
		return
	}
	height := float32(len(lines))*st.line + 2*panelPaddingY
	c.body.panel(box{margin, c.height, c.textWidth(), height}, fill, panelRadius)
	c.body.paragraph(st, lines, margin+panelPaddingX, c.height+panelPaddingY, c.panelWidth())
	c.height += height + gap
}

func (c *card) addFacts(facts []fact) {
	width := c.textWidth() - factLabelWidth
	for _, f := range facts {
		if lines := c.fit(factStyle, f.value, width, f.maxLines); len(lines) > 0 {
			c.body.paragraph(factStyle.in(mutedColour), []string{f.label}, margin, c.height, factLabelWidth)
			c.height = c.body.paragraph(factStyle, lines, margin+factLabelWidth, c.height, width) + 2
		}
	}
	c.height += gap - 4
}

func (c *card) bounds() image.Rectangle { return box{0, 0, c.width, c.height}.pixels(c.scale) }

func (c *card) controlAreas() map[control]image.Rectangle {
	areas := map[control]image.Rectangle{}
	for target, at := range c.footer.controls {
		areas[target] = at.pixels(c.scale)
	}
	return areas
}

func (c *card) drawWhole(state footerState) *image.RGBA {
	frame := image.NewRGBA(c.bounds())
	body, foot := frame.Rect, frame.Rect
	body.Max.Y = int(c.footer.top * c.scale)
	foot.Min.Y = body.Max.Y
	fill(frame, body, cardColour)
	fill(frame, foot, footerColour)
	c.body.paint(frame.SubImage(body).(*image.RGBA), c.scale)
	c.preview.draw(frame, c.scale)
	for _, part := range c.drawChanges(nil, state) {
		draw.Draw(frame, part.Rect, part, part.Rect.Min, draw.Src)
	}
	trimEdge(frame, float64(c.scale))
	return frame
}

// drawChanges draws the parts of the footer that differ, or all if before is nil.
func (c *card) drawChanges(before *footerState, now footerState) []*image.RGBA {
	var parts []*image.RGBA
	add := func(at box, content sheet) {
		part := image.NewRGBA(at.inset(-2).pixels(c.scale))
		fill(part, part.Rect, footerColour)
		content.paint(part, c.scale)
		parts = append(parts, part)
	}
	if before == nil || before.countdown != now.countdown {
		add(c.footer.clock, c.footer.clockSheet(now.countdown))
	}
	for target, at := range c.footer.controls {
		if before == nil || before.controls[target] != now.controls[target] {
			add(at, c.footer.controlSheet(target, now.controls[target]))
		}
	}
	return parts
}

func fill(dst *image.RGBA, area image.Rectangle, colour color.Color) {
	draw.Draw(dst, area, image.NewUniform(colour), image.Point{}, draw.Src)
}

// trimEdge rounds the corners and draws the border. A Fyne rectangle would
// rasterise the whole card to do the same.
func trimEdge(frame *image.RGBA, scale float64) {
	radius, border := cardRadius*scale, max(1, math.Round(scale))
	width, height := float64(frame.Rect.Dx()), float64(frame.Rect.Dy())
	inner := frame.Rect.Inset(int(radius) + 1)
	for y := range frame.Rect.Dy() {
		for x := range frame.Rect.Dx() {
			if image.Pt(x, y).In(inner) {
				continue
			}
			pastX := max(0, math.Abs(float64(x)+0.5-width/2)-(width/2-radius))
			pastY := max(0, math.Abs(float64(y)+0.5-height/2)-(height/2-radius))
			switch depth := radius - math.Hypot(pastX, pastY); {
			case depth < 0:
				frame.SetRGBA(x, y, color.RGBA{})
			case depth < border+0.25:
				frame.SetRGBA(x, y, edgeColour)
			}
		}
	}
}
