package authority

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"guard/internal/places"
	"guard/policy"
)

// SystemPolicy is the machine's own policy, which the user's file amends. Nothing moves it.
const SystemPolicy = "/etc/guard/policy.toml"

// files gives what the system's and the user's file say together, and what a new
// store is provided with: the system's alone if that is trusted, or else the defaults.
func (a *Authority) files() (written, provided policy.Policy, err error) {
	_, distrust := CheckSystemPolicy() // first, so that what is read is what only root could write
	if provided, err = policy.Load(SystemPolicy); err != nil {
		return written, provided, err
	}
	if written, err = provided.Amend(a.paths.Policy); err == nil && distrust != nil {
		provided, err = policy.Parse(nil)
	}
	return written, provided, err
}

// Written gives what the system's and the user's file say together. It needs no store.
func (a *Authority) Written() (policy.Policy, error) {
	written, _, err := a.files()
	return written, err
}

// Preview is Policies, except that it starts no store.
func (a *Authority) Preview(ctx context.Context) (p Policies, err error) {
	if info, err := os.Stat(a.paths.Database); err == nil && info.Size() > 0 {
		return a.Policies(ctx)
	}
	if p.Written, p.InForce, err = a.files(); err != nil {
		return p, err
	}
	if w := a.witness(); w.Store != "" {
		p.InForce = p.InForce.Tighten(w.policy())
	}
	p.InForce = p.InForce.Tighten(p.Written)
	return p, nil
}

// CheckSystemPolicy fails unless the file is there, and root alone can change it or the way to it.
func CheckSystemPolicy() (present bool, _ error) {
	if _, err := os.Lstat(SystemPolicy); err != nil {
		return false, err
	}
	file, links := places.Trace(SystemPolicy)
	ends := []string{file}
	for _, link := range links {
		ends = append(ends, filepath.Dir(link.Path))
	}
	for _, path := range ends {
		for below := ""; path != below; below, path = path, filepath.Dir(path) {
			if err := checkRootsAlone(path); err != nil {
				return true, fmt.Errorf("%s is not trusted, so what it loosens waits for `guard policy accept`: %w", SystemPolicy, err)
			}
		}
	}
	return true, nil
}

func checkRootsAlone(path string) error {
	switch info, err := os.Lstat(path); {
	case err != nil:
		return err
	case info.Sys().(*syscall.Stat_t).Uid != 0:
		return fmt.Errorf("%s is not owned by root", path)
	case info.Mode()&0o022 != 0:
		return fmt.Errorf("%s can be written by its group or by others", path)
	}
	return nil
}
