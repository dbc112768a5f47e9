package hrtime

import (
	"time"

	"golang.org/x/sys/windows"
)

// On Windows, Go's timers have a finer resolution than SleepEx.
func sleepThread(d time.Duration) {
	if InBubble() {
		windows.SleepEx(uint32(d.Milliseconds()), false)
	} else {
		time.Sleep(d)
	}
}
