package gate

import "guard/internal/authority"

// Share gives g what the gates of one home have in common.
func (g *Gate) Share(shared *authority.Authority) *Gate {
	g.shared = shared
	return g
}
