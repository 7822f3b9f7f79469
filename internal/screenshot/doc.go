// Package screenshot captures the whole screen where guard has no X connection
// of its own: on macOS with cgo, and on Linux under the build tag portable.
package screenshot
