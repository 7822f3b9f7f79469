//go:build !darwin || cgo

package confirm

// This file sets the parts of a card that are never shortened: what a person
// approves must all be there, even if the card has to shrink for it.

func (c *card) addObject(words wording) {
	if object, whole := words.wholeObject(); whole {
		c.addLinesOnPanel(bodyStyle, panelColour, bodyStyle.wrap(object, c.panelWidth()))
	} else {
		c.addPanel(bodyStyle, panelColour, words.quoted("", words.Object, ""), 4)
	}
}

func (c *card) addCommand(words wording) {
	if words.Command != "" {
		c.addLinesOnPanel(commandStyle, wellColour, words.commandLines(c.panelWidth(), commandStyle.advance, c.lineLimit == 1))
	}
}

func (c *card) addDetails(words wording) {
	var lines []string
	for _, detail := range words.Details {
		if len(words.Details) > 1 {
			detail = "• " + detail
		}
		lines = append(lines, bodyStyle.wrap(words.cleaner.whole(detail), c.panelWidth())...)
	}
	c.addLinesOnPanel(bodyStyle, panelColour, lines)
}

func (c *card) addOffer(words wording) {
	c.addLinesOnPanel(noteStyle.in(textColour), panelColour, noteStyle.wrap(words.offer("“"+mandateLabel+"”"), c.panelWidth()))
}
