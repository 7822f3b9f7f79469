// Package portabletest tests on a real X11 desktop what guard uses on macOS:
// the window prompt and the screen capturer. Its tests need cgo and the build
// tag portable.
package portabletest
