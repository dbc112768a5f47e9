package command

// Trace is a tracer's record of one command, user event or imported event.
type Trace interface {
	// Start is called at most once: when the driver has accepted the command, or when the
	// user event or imported event completes. It precedes the Start of each dependent
	// command, and any sign of completion. The scheduler's locks may be held.
	Start()
	// Fail is called when the command has failed or was dropped, before or after Start.
	// The scheduler's locks may be held.
	Fail()
	// Observe is called, with no lock held, before the program can learn of the completion.
	Observe()
}
