package proc

// Peer is the process that connected.
type Peer struct {
	UID int
	// PID is 0 if the process is in a namespace that this one cannot see.
	PID int
}
