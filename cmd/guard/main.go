//go:build !manual

// Command guard is a safety gate for desktop GUI agents.
//
// Results go to standard output and diagnostics to standard error. The exit
// status is 0 for done or a dry run, 1 for a failure, 2 for bad input and 3
// for a refusal. Each command, or family of them, has a file of its name; start
// reading at root.go.
package main

import "os"

func main() { os.Exit(run()) }
