package prof

import (
	"fmt"
	"math"
	"time"

	"github.com/goccl/goccl/ccl"
)

// A queueHistory has the timings that one queue recorded, on its device's clock.
type queueHistory struct {
	namedQueue
	device  *ccl.Device
	timings []ccl.Timing
}

// hasValidTimestamps reports whether the driver timed a successful command. Drivers
// without a timer return zeros, or the constants 0 to 3.
func hasValidTimestamps(t *ccl.Timing) bool {
	return !t.Failed && t.Start > 0 && t.End > 3 && isValidInterval(t.Start, t.End)
}

// collectReport converts the histories of queues to one clock, and analyses them.
func collectReport(queues []namedQueue) (*Report, error) {
	histories := make([]queueHistory, len(queues))
	var totalCount, droppedCount, failedCount, untimedCount int
	for i, q := range queues {
		timings, queueDroppedCount, err := q.History()
		if err != nil {
			return nil, err
		}
		histories[i] = queueHistory{q, q.Device(), timings}
		totalCount, droppedCount = totalCount+len(timings), droppedCount+queueDroppedCount
	}
	offsets, err := measureClockOffsets(histories)
	if err != nil {
		return nil, err
	}

	origin := time.Duration(math.MaxInt64)
	for _, h := range histories {
		offset := offsets[h.device]
		for i := range h.timings {
			if t := &h.timings[i]; t.Failed {
				failedCount++
			} else if hasValidTimestamps(t) {
				origin = min(origin, t.Start-offset)
			} else if t.Empty {
				untimedCount++
			}
		}
	}
	records := make([]Record, 0, totalCount)
	deviceNames := assignDeviceNames(histories)
	for _, h := range histories {
		records = h.appendRecords(records, deviceNames[h.device], origin+offsets[h.device])
	}
	r := Analyze(records)
	r.Dropped, r.Failed, r.Invalid = droppedCount, failedCount, totalCount-failedCount-untimedCount-len(r.Records)
	return r, nil
}

func (h queueHistory) appendRecords(records []Record, device string, origin time.Duration) []Record {
	for i := range h.timings {
		t := &h.timings[i]
		if !hasValidTimestamps(t) {
			continue
		}
		// An invalid Queued or Submit does not invalidate Start and End.
		submit := clampTimestamp(t.Submit, t.Start)
		records = append(records, Record{
			Queue: h.name, Name: t.Name, Kind: t.Kind, Device: device, Bytes: t.Bytes,
			Queued: clampTimestamp(t.Queued, submit) - origin, Submitted: submit - origin, Start: t.Start - origin, End: t.End - origin,
		})
	}
	return records
}

// clampTimestamp returns timestamp if it is valid and at most limit, and otherwise limit.
func clampTimestamp(timestamp, limit time.Duration) time.Duration {
	if timestamp > 0 && isValidInterval(timestamp, limit) {
		return timestamp
	}
	return limit
}

// assignDeviceNames appends a number to the names of further devices of one model.
func assignDeviceNames(histories []queueHistory) map[*ccl.Device]string {
	names, useCounts := map[*ccl.Device]string{}, map[string]int{}
	for _, h := range histories {
		if _, ok := names[h.device]; ok {
			continue
		}
		name := h.device.Name()
		if useCounts[name]++; useCounts[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, useCounts[name])
		}
		names[h.device] = name
	}
	return names
}
