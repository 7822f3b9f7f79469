package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"guard/internal/desktop/agentdesktop"
)

// realProgram checks the agent-desktop that guard skill would stand in front of.
func realProgram(ctx context.Context, binary string, notFound error) []finding {
	program := finding{Subject: "agent-desktop", Problem: notFound, Fix: "install agent-desktop and put it on PATH, or name it with --real"}
	permissions := finding{Subject: "permissions", Detail: "Accessibility and Screen Recording are granted"}
	var version string
	var missing []string
	if notFound == nil {
		version, missing, program.Problem = agentdesktop.Check(ctx, binary)
	}
	program.Detail = fmt.Sprintf("%s, version %s", binary, version)
	switch {
	case program.Problem != nil:
		permissions.Problem, permissions.Fix = errors.New("cannot be checked without the program"), "fix agent-desktop first"
	case len(missing) > 0:
		permissions.Problem = fmt.Errorf("not granted: %s", strings.Join(missing, ", "))
		permissions.Fix = "in System Settings > Privacy & Security, grant that to the application that starts guard, and restart it"
	}
	return []finding{program, permissions}
}
