package hrtime

import (
	"syscall"
	"time"
)

func sleepThread(d time.Duration) {
	t := syscall.NsecToTimespec(d.Nanoseconds())
	_ = syscall.Nanosleep(&t, nil) // EINTR only shortens the sleep
}
