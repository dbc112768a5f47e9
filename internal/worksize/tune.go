package worksize

import (
	"cmp"
	"slices"
	"time"
)

const (
	// roundDuration makes the wait at the end of a round negligible.
	roundDuration = 500 * time.Microsecond
	// Each round eliminates the slower half, down to finalCandidateCount.
	finalCandidateCount, finalRoundCount = 3, 4
	// A candidate must be faster than the first by 1/marginDivisor of its time to replace it.
	marginDivisor = 50
)

// A MeasureFunc launches a kernel n times with a local size, and returns the time until completion.
type MeasureFunc func(local Size, n int) (time.Duration, error)

// SelectFastest times localSizes by successive halving, and returns the first unless another is
// clearly faster. One that fails its first launch is omitted: large groups may lack
// resources. Any later failure, or the failure of all, is the error.
func SelectFastest(localSizes []Size, measure MeasureFunc) (Size, error) {
	candidates, err := warmUp(localSizes, measure)
	if len(candidates) == 0 {
		return Size{}, err
	}
	baseline, others := candidates[0], candidates[1:]
	for finalRound := 0; finalRound < finalRoundCount && len(others) > 0; {
		for _, c := range append([]*candidate{baseline}, others...) {
			if err := c.measureRound(measure); err != nil {
				return Size{}, err
			}
		}
		slices.SortStableFunc(others, func(a, b *candidate) int { return cmp.Compare(a.minTime, b.minTime) })
		if len(others) <= finalCandidateCount {
			finalRound++
		}
		others = others[:max(len(others)/2, min(len(others), finalCandidateCount))]
	}
	if len(others) > 0 && others[0].minTime < baseline.minTime-baseline.minTime/marginDivisor {
		return others[0].local, nil
	}
	return baseline.local, nil
}

// warmUp launches each candidate once, which may compile it, and returns those
// that ran and the first error.
func warmUp(localSizes []Size, measure MeasureFunc) (candidates []*candidate, firstErr error) {
	for _, local := range localSizes {
		_, err := measure(local, 1)
		if err == nil {
			candidates = append(candidates, &candidate{local: local})
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return candidates, firstErr
}

// A candidate stores its minimum time for one launch, since noise only ever adds time.
type candidate struct {
	local   Size
	minTime time.Duration
}

func (c *candidate) measureRound(measure MeasureFunc) error {
	for n := max(int(roundDuration/cmp.Or(c.minTime, roundDuration)), 1); ; n *= 4 {
		elapsed, err := measure(c.local, n)
		if err != nil {
			return err
		}
		if elapsed >= roundDuration/2 || n >= 1024 {
			perLaunch := max(elapsed/time.Duration(n), time.Microsecond/2)
			c.minTime = min(cmp.Or(c.minTime, perLaunch), perLaunch)
			return nil
		}
	}
}
