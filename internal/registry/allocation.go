package registry

import "sync/atomic"

// FailAllocation makes the n-th next call of ShouldFailAllocation return true, and replaces any
// earlier request. stop cancels the request, and reports whether that call occurred.
func (s *Scope) FailAllocation(n int) (stop func() (hasFailed bool)) {
	countdown := new(atomic.Int64)
	countdown.Store(int64(n))
	s.allocationCountdown.Store(countdown)
	return func() bool {
		s.allocationCountdown.CompareAndSwap(countdown, nil)
		return n > 0 && countdown.Load() <= 0
	}
}

// ShouldFailAllocation counts one allocation, and reports whether it must fail.
func (s *Scope) ShouldFailAllocation() bool {
	countdown := s.allocationCountdown.Load()
	return countdown != nil && countdown.Add(-1) == 0
}
