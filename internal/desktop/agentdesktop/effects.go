package agentdesktop

// Observes reports whether a command changes nothing, apart from FilesWritten.
func Observes(c Command) bool {
	switch c.Name {
	case "snapshot", "find", "get", "is", "list-windows", "list-displays", "list-apps", "list-surfaces",
		"status", "version", "skills", "screenshot":
		return true
	case "permissions":
		return !c.Has("request") && !c.Has("guide")
	case "list-notifications", "wait":
		return !c.Has("headed") // which lets them open Notification Center
	case "trace":
		return c.Arg(0) == "show" || c.Has("out")
	case "session":
		return c.Arg(0) == "list"
	default:
		return false
	}
}

// FilesWritten lists the paths that a command names for writing.
func FilesWritten(c Command) []string {
	var paths []string
	for _, flag := range []string{"trace", "out"} {
		if c.Has(flag) {
			paths = append(paths, c.Flags[flag])
		}
	}
	if c.Name == "screenshot" {
		paths = append(paths, c.Args...)
	}
	return paths
}
