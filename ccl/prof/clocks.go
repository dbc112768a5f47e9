package prof

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/hrtime"
)

const clockSampleCount = 8

// offsetBounds are the bounds of a device's clock minus the host's clock.
type offsetBounds struct{ lower, upper time.Duration }

func (a offsetBounds) intersects(b offsetBounds) bool {
	return a.lower <= b.upper && b.lower <= a.upper
}

// measureClockOffsets returns the offset to subtract from each device's timestamps to put
// all on one clock. OpenCL lets each device count from its own origin.
func measureClockOffsets(histories []queueHistory) (map[*ccl.Device]time.Duration, error) {
	offsets := map[*ccl.Device]time.Duration{}
	if !slices.ContainsFunc(histories, func(h queueHistory) bool { return h.device != histories[0].device }) {
		return offsets, nil
	}
	var measured []offsetBounds
	epoch := hrtime.Now()
	for _, h := range histories {
		if _, isKnown := offsets[h.device]; isKnown {
			continue
		}
		bounds, err := measureOffsetBounds(h, epoch)
		if err != nil {
			return nil, fmt.Errorf("measure the clock offset of %s: %w", h.device, err)
		}
		// Devices whose bounds intersect probably share a clock. One offset for both
		// preserves the order of their commands.
		if i := slices.IndexFunc(measured, bounds.intersects); i >= 0 {
			bounds = measured[i]
		}
		measured = append(measured, bounds)
		offsets[h.device] = bounds.lower + (bounds.upper-bounds.lower)/2
	}
	return offsets, nil
}

// measureOffsetBounds times markers on a temporary queue: each ends after the host enqueued
// it and before the host's wait returned. clGetDeviceAndHostTimer would be simpler, but
// requires OpenCL 2.1, and is optional in 3.0.
func measureOffsetBounds(h queueHistory, epoch time.Time) (offsetBounds, error) {
	q, err := ccl.NewQueue(h.Context(), ccl.OnDevice(h.device), ccl.Profiling())
	if err != nil {
		return offsetBounds{}, err
	}
	defer q.Destroy()

	// If the driver does not time markers, lastEnd approximates the device's current time.
	var lastEnd time.Duration
	for i := range h.timings {
		if t := &h.timings[i]; hasValidTimestamps(t) {
			lastEnd = max(lastEnd, t.End)
		}
	}
	narrowest := offsetBounds{0, math.MaxInt64}
	for range clockSampleCount {
		enqueueTime := hrtime.Now().Sub(epoch)
		marker, err := q.EnqueueMarker()
		if err != nil {
			return offsetBounds{}, err
		}
		if err := marker.Wait(); err != nil {
			return offsetBounds{}, err
		}
		returnTime := hrtime.Now().Sub(epoch)
		times, err := marker.Times()
		if err != nil {
			return offsetBounds{}, err
		}
		if deviceTime := max(times.End, lastEnd); returnTime-enqueueTime < narrowest.upper-narrowest.lower {
			narrowest = offsetBounds{deviceTime - returnTime, deviceTime - enqueueTime}
		}
	}
	return narrowest, nil
}
