package ccl_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

// hasTimer reports whether a profiling queue's times are real; rusticl's are 0 to 3.
func hasTimer(t *testing.T, q *ccl.Queue) bool {
	timings, _, err := q.History()
	require.NoError(t, err)
	return timings[0].End > 3
}

func TestScenarioProfilerLifetime(t *testing.T) {
	cltest.Serial(t)
	before := memcheck.IgnoreCurrent()
	ctx, err := ccl.NewContext()
	require.NoError(t, err)
	first, err := ccl.NewQueue(ctx, ccl.Profiling())
	require.NoError(t, err)
	second, err := ccl.NewQueue(ctx, ccl.Profiling())
	require.NoError(t, err)
	data := []int16{1, -2, 3, -4, 5, -6, 7, -8}
	a, err := ccl.NewBuffer[int16](ctx, len(data))
	require.NoError(t, err)
	b, err := ccl.NewBuffer[int16](ctx, len(data))
	require.NoError(t, err)

	p := prof.New()
	p.Start()
	written, err := a.EnqueueWrite(first, data)
	require.NoError(t, err)
	copied, err := a.EnqueueCopyTo(second, b, written)
	require.NoError(t, err)
	require.NoError(t, copied.Wait())
	p.Stop()
	require.NoError(t, p.AddQueue("first", first))
	require.NoError(t, p.AddQueue("second", second))

	first.Destroy()
	assert.Equal(t, 1, first.RefCount(), "the profiler's hold")
	report, err := p.Calc()
	require.NoError(t, err)
	assert.Positive(t, report.Elapsed)
	if hasTimer(t, first) {
		var sum time.Duration
		for _, e := range (ccl.Events{written, copied}) {
			times, err := e.Times()
			require.NoError(t, err)
			sum += times.End - times.Start
		}
		require.Len(t, report.Records, 2)
		assert.Equal(t, sum, report.Duration)
		assert.Equal(t, sum, report.EffectiveDuration, "the copy waited for the write")
		assert.Equal(t, []string{"first", "second"}, []string{report.Records[0].Queue, report.Records[1].Queue})
	} else {
		assert.Equal(t, 2, report.Invalid)
	}
	assert.Equal(t, data, cltest.Read(t, second, b))

	a.Destroy()
	b.Destroy()
	ctx.Destroy()
	assert.ErrorContains(t, memcheck.Check(before), "profiler")
	p.Destroy()
	assert.Zero(t, first.RefCount())
	assert.ErrorContains(t, memcheck.Check(before), "queue")
	second.Destroy()
	assert.NoError(t, memcheck.Check(before))
}

func TestCommandsWithoutWorkNeedNoTimestamps(t *testing.T) {
	f := newPlainFixture(t, ccl.Profiling())
	p, x := createProfiler(t, f.q), cltest.Buffer(t, f.ctx, []int32{0})
	defer cl.Intercept(func(c *cl.Call) {
		if c.Func.Name == "clGetEventProfilingInfo" {
			c.Status = clerr.ProfilingInfoNotAvailable
		} else {
			c.Do()
		}
	})()
	f.requireEvent(f.q.EnqueueMarker())
	f.requireEvent(f.q.EnqueueBarrier())
	f.requireEvent(x.EnqueueWrite(f.q, nil))
	f.launch("store", x, 0, 1)
	report := calculateProfile(t, p)
	assert.Empty(t, report.Records)
	assert.Equal(t, 1, report.Invalid)
}
