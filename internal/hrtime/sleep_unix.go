//go:build unix && !linux

package hrtime

import (
	"time"

	"golang.org/x/sys/unix"
)

func sleepThread(d time.Duration) {
	t := unix.NsecToTimeval(d.Nanoseconds())
	_, _ = unix.Select(0, nil, nil, nil, &t) // EINTR only shortens the sleep
}
