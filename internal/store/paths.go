// Package store says where guard's files live, and opens its database.
package store

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

const (
	policyName   = "policy.toml"
	databaseName = "audit.db"
)

// Paths are the absolute locations of guard's files, which need not exist.
type Paths struct {
	Policy   string
	Database string
	// StateDir holds Database and whatever else guard writes.
	StateDir string
}

// Locate puts every file in home or, if that is empty, in $GUARD_HOME. With
// neither it follows XDG. It creates nothing.
func Locate(home string) (Paths, error) {
	home = cmp.Or(home, os.Getenv("GUARD_HOME"))
	if home == "" {
		return pathsIn(filepath.Join(xdg.ConfigHome, "guard"), filepath.Join(xdg.StateHome, "guard")), nil
	}
	dir, err := filepath.Abs(home)
	if err != nil {
		return Paths{}, fmt.Errorf("cannot locate guard's folder %s: %w", home, err)
	}
	return pathsIn(dir, dir), nil
}

func pathsIn(configDir, stateDir string) Paths {
	return Paths{
		Policy:   filepath.Join(configDir, policyName),
		Database: filepath.Join(stateDir, databaseName),
		StateDir: stateDir,
	}
}
