// Package hrtime sleeps in real time. It supports durations below a millisecond, and works inside
// a testing/synctest bubble, whose fake clock is unrelated to a device's progress.
package hrtime

import "time"

// An idle Go program on Linux waits for its timers in epoll, which counts whole
// milliseconds. Shorter sleeps therefore block the thread.
const minTimerDuration = 250 * time.Microsecond

// Sleep sleeps for about d. A short sleep may return early.
func Sleep(d time.Duration) {
	if d < minTimerDuration || InBubble() {
		sleepThread(d)
	} else {
		time.Sleep(d)
	}
}

// InBubble reports whether the caller runs in a testing/synctest bubble. Only in a bubble does
// time.Now lack the monotonic reading that Round removes.
func InBubble() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal ignores the monotonic reading
}
