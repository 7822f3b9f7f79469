//go:build !unix

package store

// mayWrite cannot tell here.
func mayWrite(string) bool { return false }
