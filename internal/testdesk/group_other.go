//go:build !linux

package testdesk

import "syscall"

// Only Linux can end a process with its parent.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
