//go:build !windows

package hrtime

import "time"

// Now is time.Now for measuring short intervals. They differ only on Windows.
func Now() time.Time { return time.Now() }
