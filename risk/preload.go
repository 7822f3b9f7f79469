package risk

import "guard/action"

// Preload reads the word lists, which otherwise the first verdict does.
func Preload() {
	Classify(action.Action{Op: action.Click}, action.Target{Control: action.Control{Role: "push button", Name: "Open"}})
}
