package staging

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRingIsAllocatedOnceItWouldHaveSavedItsCost(t *testing.T) {
	var pool RingPool
	var allocationErr error
	var released []byte
	policy, allocationCount := Policy{RingSize: 8, MaxRings: 2, AllocationThreshold: 100}, byte(0)
	acquire := func(savings int) *Ring {
		ring, _ := pool.Acquire(policy, savings, func(size int) (*Ring, error) {
			assert.Equal(t, 8, size)
			allocationCount++
			id := allocationCount
			return &Ring{Release: func() error { released = append(released, id); return nil }}, allocationErr
		})
		return ring
	}
	assert.False(t, pool.ShouldStage(policy, 60))
	assert.True(t, pool.ShouldStage(policy, 60))
	first := acquire(60)
	pool.Put(first)
	assert.True(t, pool.ShouldStage(policy, 1))
	assert.Same(t, first, acquire(1000), "an idle ring is reused")

	allocationErr = errTransport
	assert.Nil(t, acquire(100))
	allocationErr = nil
	assert.Nil(t, acquire(99), "a failed allocation is not retried immediately")
	second := acquire(1)
	assert.Nil(t, acquire(1000), "there are never more than MaxRings")

	pool.Put(first)
	pool.Put(second)
	assert.NoError(t, pool.Release())
	assert.Equal(t, []byte{1, 3}, released)
}
