// Package e2e tests the guard program on real desktops with real applications,
// and judges by effects: a file is gone, or still there.
package e2e
