package hrtime

import (
	"sync"
	"time"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/windows"
)

// bindCounterQuery binds a function of kernel32.dll that outputs one integer. The
// performance counter functions cannot fail on any version of Windows that Go supports.
func bindCounterQuery(name string) func() int64 {
	var query func(value *int64) bool
	purego.RegisterFunc(&query, windows.NewLazySystemDLL("kernel32.dll").NewProc(name).Addr())
	return func() int64 {
		value := new(int64)
		query(value)
		return *value
	}
}

var loadClock = sync.OnceValue(func() func() time.Time {
	getTicks, frequency := bindCounterQuery("QueryPerformanceCounter"), bindCounterQuery("QueryPerformanceFrequency")()
	epoch, epochTicks := time.Now(), getTicks()
	return func() time.Time {
		seconds := float64(getTicks()-epochTicks) / float64(frequency)
		return epoch.Add(time.Duration(seconds * float64(time.Second)))
	}
})

// Now is time.Now for measuring short intervals. On Windows, time.Now advances only with
// the timer interrupt, every 0.5 to 15.6 ms, so Now reads the performance counter.
func Now() time.Time { return loadClock()() }
