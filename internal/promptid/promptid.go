// Package promptid holds what presenters and desktops must agree on, for an
// action aimed at the prompt to be refused.
package promptid

// Name is the class of the prompt's window and, where it has one, its title.
const Name = "guard-confirm"
