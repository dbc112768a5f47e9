package staging

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errTransport = errors.New("transport error")

// fakeTransport copies each segment either in Start or in Wait: the earliest and the latest time at
// which a device may.
type fakeTransport struct {
	device                 []byte
	isRead, isDeferred     bool
	failingCall            int // counted from 1; 0 for none
	callCount, maxInFlight int
	inFlight               []func()
}

func (b *fakeTransport) countCall() error {
	if b.callCount++; b.callCount == b.failingCall {
		return errTransport
	}
	return nil
}

func (b *fakeTransport) Start(offset int, slot []byte) error {
	if err := b.countCall(); err != nil {
		return err
	}
	dst, src := b.device[offset:offset+len(slot)], slot
	if b.isRead {
		dst, src = src, dst
	}
	copySegment := func() { copy(dst, src) }
	if !b.isDeferred {
		copySegment()
		copySegment = func() {}
	}
	b.inFlight = append(b.inFlight, copySegment)
	b.maxInFlight = max(b.maxInFlight, len(b.inFlight))
	return nil
}

func (b *fakeTransport) Wait() error {
	b.inFlight[0]()
	b.inFlight = b.inFlight[1:]
	return b.countCall()
}

func TestPipelineTransfersEveryByteOrFailsCleanly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawUpTo := func(name string, n int) int { return rapid.IntRange(1, n).Draw(t, name) }
		plan := Plan{SegmentSize: drawUpTo("segment", 64), ChunkSize: drawUpTo("chunk", 80), MaxInFlight: drawUpTo("in flight", 4), GoroutineCount: drawUpTo("goroutines", 5)}
		ring := make([]byte, plan.SegmentSize*(plan.MaxInFlight+drawUpTo("spare slots", 4))+drawUpTo("spare bytes", 3))
		expected := make([]byte, drawUpTo("bytes", 3000))
		for i := range expected {
			expected[i] = byte(i%251) + 1
		}
		actual := make([]byte, len(expected))
		transport := &fakeTransport{isRead: rapid.Bool().Draw(t, "reads"), isDeferred: rapid.Bool().Draw(t, "deferred")}
		if rapid.Bool().Draw(t, "fails") {
			transport.failingCall = drawUpTo("failing call", 2*divideRoundingUp(len(expected), plan.SegmentSize))
		}

		copyRange := func(offset int, packed []byte) { copy(packed, expected[offset:]) }
		if transport.device = actual; transport.isRead {
			transport.device, copyRange = expected, func(offset int, packed []byte) { copy(actual[offset:], packed) }
		}
		err := (&Ring{Memory: ring}).Run(plan, transport, Transfer{Size: len(expected), ToHost: transport.isRead, CopyRange: copyRange})
		require.Empty(t, transport.inFlight)
		require.LessOrEqual(t, transport.maxInFlight, plan.MaxInFlight)
		if transport.failingCall != 0 {
			require.ErrorIs(t, err, errTransport)
			return
		}
		require.NoError(t, err)
		require.Equal(t, expected, actual)
	})
}

func TestPlansFitTheRing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bytes, coreCount := rapid.IntRange(DefaultPolicy.MinSize, 1<<30).Draw(t, "bytes"), rapid.IntRange(1, 256).Draw(t, "cores")
		granularity := rapid.IntRange(1, DefaultPolicy.MaxSegmentSize()).Draw(t, "granularity")
		plan := DefaultPolicy.NewPlan(bytes, granularity, coreCount)
		require.Zero(t, plan.SegmentSize%granularity)
		require.Greater(t, DefaultPolicy.RingSize/plan.SegmentSize, plan.MaxInFlight)
		require.Positive(t, plan.GoroutineCount)
		require.LessOrEqual(t, plan.GoroutineCount, coreCount)
	})
}

func TestBusyGoroutinesLeaveNoIdleCores(t *testing.T) {
	const coreCount = 4
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(coreCount))
	waitForIdleCores := func(expected int) {
		for deadline := time.Now().Add(time.Minute); CountIdleCores() != expected; runtime.Gosched() {
			require.True(t, time.Now().Before(deadline), "timed out waiting for %d idle cores", expected)
		}
	}
	waitForIdleCores(coreCount)
	var stop atomic.Bool
	var busy sync.WaitGroup
	defer busy.Wait()
	defer stop.Store(true)
	for range 2 * coreCount {
		busy.Go(func() {
			for !stop.Load() {
				runtime.Gosched()
			}
		})
	}
	waitForIdleCores(1)
}
