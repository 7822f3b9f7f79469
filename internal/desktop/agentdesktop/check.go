package agentdesktop

import "context"

// Check asks the real program for its version, and for which of the
// permissions that guard needs, "Accessibility" and "Screen Recording", it lacks.
func Check(ctx context.Context, binary string) (version string, missingPermissions []string, err error) {
	p, err := findProgram(binary)
	if err != nil {
		return "", nil, err
	}
	var about struct{ Version string }
	if err := p.query(ctx, Command{Name: "version"}, &about); err != nil {
		return "", nil, err
	}
	var report struct {
		Accessibility   permission
		ScreenRecording permission `json:"screen_recording"`
	}
	if err := p.query(ctx, Command{Name: "permissions"}, &report); err != nil {
		return about.Version, nil, err
	}
	if !report.Accessibility.held() {
		missingPermissions = append(missingPermissions, "Accessibility")
	}
	if !report.ScreenRecording.held() {
		missingPermissions = append(missingPermissions, "Screen Recording")
	}
	return about.Version, missingPermissions, nil
}

type permission struct{ State string }

func (p permission) held() bool { return p.State == "granted" || p.State == "not_required" }
