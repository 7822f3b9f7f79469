// Package card draws confirm's question with Fyne. Start at Prompt, which gives the pixels to whoever shows them
// and knows no windowing system. Builds with cgo for macOS, or with the tag portable, also have Ask, which shows
// them in an ordinary window.
package card
