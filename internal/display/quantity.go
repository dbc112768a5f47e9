package display

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// TimeUnit returns the largest of ns, µs, ms and s that is at most d, and ns if d is below 1 ns.
func TimeUnit(d time.Duration) (unit time.Duration, symbol string) {
	switch {
	case d >= time.Second:
		return time.Second, "s"
	case d >= time.Millisecond:
		return time.Millisecond, "ms"
	case d >= time.Microsecond:
		return time.Microsecond, "µs"
	}
	return time.Nanosecond, "ns"
}

// FormatDuration formats d with four significant digits, as in "12.35 ms".
func FormatDuration(d time.Duration) string {
	unit, symbol := TimeUnit(d)
	if unit == time.Nanosecond {
		return fmt.Sprintf("%d ns", d)
	}
	value := float64(d) / float64(unit)
	decimals := max(0, 4-len(strconv.Itoa(int(value))))
	return fmt.Sprintf("%.*f %s", decimals, value, symbol)
}

// FormatBytes formats a size of n bytes in binary units, as in "48 KiB" or "21.54 GiB".
func FormatBytes(n uint64) string {
	units := []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	value := float64(n)
	for value >= 1024 {
		value /= 1024
		units = units[1:]
	}
	return fmt.Sprintf("%g %s", math.Round(value*100)/100, units[0])
}

// FormatCount formats n with a noun whose plural ends in s, as in "2 commands".
func FormatCount(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
