package risk

const remoteDesktop appKind = "remote desktop"

// IsRemoteDesktop reports whether a program shows another computer's screen, a virtual machine's or a nested desktop.
func IsRemoteDesktop(program string) bool { return kindOfProgram(program) == remoteDesktop }
