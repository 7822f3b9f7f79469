// Package promptid holds what presenters and desktops must agree on, for an
// action aimed at the prompt to be refused.
package promptid

// Name is the class of the prompt's window and, where it has one, its title.
const Name = "guard-confirm"

// Indicator is the class of the window that says that an agent is being guarded.
const Indicator = "guard-indicator"
