package ccl_test

import (
	"encoding/binary"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/kernels"
)

func createProfiler(t *testing.T, queues ...*ccl.Queue) *prof.Profiler {
	p := cltest.DestroyOnCleanup(t, prof.New(), nil)
	for _, q := range queues {
		require.NoError(t, p.AddQueue("", q))
	}
	return p
}

func calculateProfile(t *testing.T, p *prof.Profiler) *prof.Report {
	report, err := p.Calc()
	require.NoError(t, err)
	return report
}

// skipWithoutTimer skips the test on a device whose timestamps are constants.
func skipWithoutTimer(t *testing.T, ctx *ccl.Context) {
	q := cltest.Queue(t, ctx, ccl.Profiling())
	require.NoError(t, cltest.Buffer(t, ctx, []byte{0}).Write(q, []byte{1}))
	if require.NoError(t, q.Finish()); !hasTimer(t, q) {
		t.Skip("the device has no timer")
	}
}

// alterTimestamps passes every timestamp of the driver through change.
func alterTimestamps(t *testing.T, change func(event cl.Handle, param uintptr, at time.Duration) time.Duration) {
	t.Cleanup(cl.Intercept(func(c *cl.Call) {
		if c.Do(); c.Func.Name == "clGetEventProfilingInfo" {
			value := memview.At(c.Args[3], 8)
			binary.LittleEndian.PutUint64(value, uint64(change(c.Args[0], c.Args[1], time.Duration(binary.LittleEndian.Uint64(value)))))
		}
	}))
}

func TestProfilerRecordsNamesKindsAndBytes(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t, ccl.Profiling())
	skipWithoutTimer(t, ctx)
	q.SetName("main")
	p, program := createProfiler(t, q), cltest.Program(t, ctx, kernels.SumSource)
	b := cltest.Buffer(t, ctx, make([]uint32, 256))
	require.NoError(t, b.Fill(q, 1))
	require.NoError(t, p.Reset())

	require.NoError(t, b.Write(q, make([]uint32, 200)))
	require.NoError(t, program.Launch("sum", q, ccl.Range(256), b, b, b, 1, 256))
	named, err := program.Enqueue("sum", q, ccl.Range(256), nil, b, b, b, 1, 256)
	require.NoError(t, err)
	named.SetName("again")

	report := calculateProfile(t, p)
	require.Len(t, report.Records, 3)
	for i, expected := range []prof.Record{
		{Name: "WRITE_BUFFER", Kind: "WRITE_BUFFER", Bytes: 800}, {Name: "sum", Kind: "NDRANGE_KERNEL"}, {Name: "again", Kind: "NDRANGE_KERNEL"},
	} {
		actual := report.Records[i]
		assert.IsNonDecreasing(t, []time.Duration{actual.Queued, actual.Submitted, actual.Start, actual.End})
		expected.Queue, expected.Device = "main", q.Device().Name()
		expected.Queued, expected.Submitted, expected.Start, expected.End = actual.Queued, actual.Submitted, actual.Start, actual.End
		assert.Equal(t, expected, actual)
	}
	times, err := named.Times()
	require.NoError(t, err)
	assert.Equal(t, times.End-times.Start, report.Records[2].Duration())
	assert.Zero(t, report.Records[0].Start)
	assert.Zero(t, report.Elapsed, "never started")
	assert.Equal(t, report, calculateProfile(t, p), "Calc keeps the history")
}

func TestProfilerElapsedRunsFromStartToStop(t *testing.T) {
	cltest.Serial(t)
	p := createProfiler(t)
	outside := time.Now()
	p.Start()
	time.Sleep(2 * time.Millisecond)
	running := calculateProfile(t, p).Elapsed
	p.Stop()
	whole := time.Since(outside)
	time.Sleep(2 * time.Millisecond)
	p.Stop()
	assert.IsNonDecreasing(t, []time.Duration{2 * time.Millisecond, running, calculateProfile(t, p).Elapsed, whole})
}

func TestProfilerErrorsSuggestTheFix(t *testing.T) {
	t.Parallel()
	ctx, plain := cltest.Setup(t)
	q, other := cltest.Queue(t, ctx, ccl.Profiling()), cltest.Queue(t, ctx, ccl.Profiling())
	p := prof.New()
	require.NoError(t, p.AddQueue("q", q))
	for expected, err := range map[string]error{
		"ccl.NewQueue(ctx, ccl.Profiling())": p.AddQueue("plain", plain),
		`already, as "q"`:                    p.AddQueue("twice", q),
		`has the name "q"`:                   p.AddQueue("q", other),
	} {
		assert.ErrorIs(t, err, clerr.ErrArgument)
		assert.ErrorContains(t, err, expected)
	}
	assert.ErrorIs(t, p.AddQueue("nil", nil), clerr.ErrDestroyed)
	assert.Equal(t, []int{2, 1, 1}, []int{q.RefCount(), other.RefCount(), plain.RefCount()})

	p.Destroy()
	for _, invalid := range []*prof.Profiler{p, nil, {}} {
		invalid.Start()
		invalid.Stop()
		_, err := invalid.Calc()
		assert.ErrorIs(t, err, clerr.ErrDestroyed)
		assert.ErrorIs(t, invalid.Reset(), clerr.ErrDestroyed)
		assert.ErrorIs(t, invalid.AddQueue("late", other), clerr.ErrDestroyed)
	}
}

func TestProfilerReportsOmittedCommands(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	skipWithoutTimer(t, ctx)
	q, b := cltest.Queue(t, ctx, ccl.Profiling()), cltest.Buffer(t, ctx, []byte{0})
	p := createProfiler(t, q)
	var zeroed uintptr
	alterTimestamps(t, func(_ cl.Handle, param uintptr, at time.Duration) time.Duration {
		if param == zeroed {
			return 0
		}
		return at
	})
	for _, zeroed = range []uintptr{cl.ProfilingCommandStart, cl.ProfilingCommandEnd, cl.ProfilingCommandQueued, 0} {
		require.NoError(t, b.Write(q, []byte{1}))
		require.NoError(t, q.Finish())
	}
	userEvent, err := ccl.NewUserEvent(ctx)
	_, err = b.EnqueueWrite(q, []byte{2}, cltest.DestroyOnCleanup(t, userEvent, err).Event())
	require.NoError(t, err)
	require.NoError(t, userEvent.Fail())
	_, err = p.Calc()
	require.ErrorIs(t, err, clerr.ExecStatusErrorForEventsInWaitList)

	report := calculateProfile(t, p)
	require.Len(t, report.Records, 2)
	assert.Equal(t, report.Records[0].Submitted, report.Records[0].Queued)
	var summary strings.Builder
	require.NoError(t, report.WriteSummary(&summary))
	assert.Regexp(t, `: 2 commands with \w+ timestamps\.\n.*: 1 command that failed\.\n`, summary.String())
}

func TestProfilerAlignsDeviceClocks(t *testing.T) {
	cltest.Serial(t)
	devices, err := ccl.Devices()
	require.NoError(t, err)
	if len(devices) < 2 {
		t.Skip("there is one device")
	}
	// The second device is moved a year ahead, whatever its driver does.
	var queues []*ccl.Queue
	var buffers []*ccl.Buffer[byte]
	for _, d := range devices[:2] {
		ctx, err := ccl.NewContextFromDevices(d)
		skipWithoutTimer(t, cltest.DestroyOnCleanup(t, ctx, err))
		queues, buffers = append(queues, cltest.Queue(t, ctx, ccl.Profiling())), append(buffers, cltest.Buffer(t, ctx, []byte{0}))
	}
	alterTimestamps(t, func(event cl.Handle, _ uintptr, at time.Duration) time.Duration {
		if owner, _ := cl.QueryValue[cl.Handle](cl.Events.Info(event), cl.EventContext); owner == queues[1].Context().Handle() {
			return at + 365*24*time.Hour
		}
		return at
	})
	p := createProfiler(t, queues...)
	p.Start()
	for iteration := range 4 {
		require.NoError(t, buffers[iteration%2].Write(queues[iteration%2], []byte{1}))
		time.Sleep(50 * time.Millisecond)
	}
	report := calculateProfile(t, p)
	var order []string
	for _, r := range report.Records {
		order = append(order, r.Queue)
	}
	assert.Equal(t, []string{"queue 1", "queue 2", "queue 1", "queue 2"}, order)
	assert.Less(t, report.Idle, report.Elapsed)
	assert.Len(t, report.Devices, 2)
}

func TestProfilerIsSafeForConcurrentUse(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	p := createProfiler(t)
	var wg sync.WaitGroup
	for range 4 {
		q, b := cltest.Queue(t, ctx, ccl.Profiling()), cltest.Buffer(t, ctx, []byte{0})
		wg.Go(func() {
			assert.NoError(t, p.AddQueue("", q))
			for range 25 {
				p.Start()
				assert.NoError(t, b.Fill(q, 1))
				_, err := p.Calc()
				assert.NoError(t, err)
			}
		})
	}
	wg.Wait()
	report := calculateProfile(t, p)
	assert.Equal(t, 100, len(report.Records)+report.Invalid)
}

func TestProfilerCountsWhatAFullHistoryDropped(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t, ccl.Profiling())
	count := cltest.Size(100, 5000, ccl.HistoryLimit+10)
	p, b := createProfiler(t, q), cltest.Buffer(t, ctx, []byte{0})
	for range count {
		require.NoError(t, b.Fill(q, 1))
	}
	report := calculateProfile(t, p)
	assert.Equal(t, min(count, ccl.HistoryLimit), len(report.Records)+report.Invalid)
	assert.Equal(t, max(count-ccl.HistoryLimit, 0), report.Dropped)
}
