//go:build !darwin && !portable

package session

import "guard/internal/desktop"

const hasCard = true

// cardWindow is nil, since this build leaves the card to the back end.
var cardWindow desktop.CardWindow
