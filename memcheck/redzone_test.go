package memcheck_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

const outOfBoundsSource = `
kernel void store(global float* x, int at) { x[at + (int)get_global_id(0)] = 1; }
kernel void twice(global float* x, int at) { x[at + (int)get_global_id(0)] *= 2; }
kernel void copy(global const float* from, global float* to) { to[get_global_id(0)] = from[get_global_id(0)]; }
`

// getRedZoneReport is getContextReport for a body that needs a queue and the kernels above, which have only red zones.
func getRedZoneReport(t *testing.T, body func(ctx *ccl.Context, q *ccl.Queue, p *ccl.Program)) string {
	t.Helper()
	return getContextReport(t, func(ctx *ccl.Context) {
		memcheck.Disable(ctx, memcheck.Bounds)
		q := must(ccl.NewQueue(ctx))
		defer q.Destroy()
		p := must(ccl.NewProgram(ctx, outOfBoundsSource))
		defer p.Destroy()
		check(p.Build())
		body(ctx, q, p)
	})
}

func TestWriteOutOfBoundsIsReported(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		kernel                   string
		length, index, itemCount int
		expected                 string
	}{
		"one past the end":     {"store", 1000, 1000, 1, "index 1000 (byte offset 4000), with length 1000"},
		"one before the start": {"store", 1000, -1, 1, "index -1 (byte offset -4), with length 1000"},
		"a rounded-up range":   {"twice", 1000, 0, 1024, "indexes 1000 to 1023 (byte offset 4000)"},
		"a multiplication":     {"twice", 33, 40, 1, "index 40 (byte offset 160)"},
		"an empty buffer":      {"store", 0, 0, 1, "index 0 (byte offset 0), with length 0"},
		"to the zone's end":    {"store", 1024, 1024, 2048, "indexes 1024 to 3071 and possibly beyond"},
	} {
		t.Run(name, func(t *testing.T) {
			report := getRedZoneReport(t, func(ctx *ccl.Context, q *ccl.Queue, p *ccl.Program) {
				x := must(ccl.NewBuffer[float32](ctx, c.length))
				defer x.Destroy()
				check(p.Launch(c.kernel, q, ccl.Range(c.itemCount).Local(1), x, c.index))
			})
			assert.Contains(t, report, c.expected)
		})
	}
}

func TestCopyBetweenRedZonesIsReported(t *testing.T) {
	t.Parallel()
	report := getRedZoneReport(t, func(ctx *ccl.Context, q *ccl.Queue, p *ccl.Program) {
		src, dst := must(ccl.NewBuffer[float32](ctx, 10)), must(ccl.NewBuffer[float32](ctx, 10))
		defer src.Destroy()
		defer dst.Destroy()
		check(p.Launch("copy", q, ccl.Range(11), src, dst))
	})
	assert.Contains(t, report, "index 10 ")
}

func TestKernelWaitingForUserEventIsCheckedAfterBufferDestroy(t *testing.T) {
	t.Parallel()
	report := getRedZoneReport(t, func(ctx *ccl.Context, q *ccl.Queue, p *ccl.Program) {
		userEvent := must(ccl.NewUserEvent(ctx))
		defer userEvent.Destroy()
		x := must(ccl.NewBuffer[float32](ctx, 4))
		must(p.Enqueue("store", q, ccl.Range(1), ccl.Events{userEvent.Event()}, x, 4))
		x.Destroy() // would hang if it waited
		assert.Zero(t, x.RefCount())
		assert.Empty(t, ctx.MemObjects())
		must(ccl.NewBuffer[float32](ctx, 4)).Destroy() // creation does not wait either
		check(userEvent.Complete())
	})
	assert.Contains(t, report, "index 4 ")
}

func TestKernelThatNeverRanIsNotReported(t *testing.T) {
	t.Parallel()
	report := getRedZoneReport(t, func(ctx *ccl.Context, q *ccl.Queue, p *ccl.Program) {
		userEvent := must(ccl.NewUserEvent(ctx))
		defer userEvent.Destroy()
		x := must(ccl.NewBuffer[float32](ctx, 4))
		defer x.Destroy()
		must(p.Enqueue("store", q, ccl.Range(1), ccl.Events{userEvent.Event()}, x, 4))
		check(userEvent.Fail())
	})
	assert.Empty(t, report)
}

func TestNewBuffersArePoisoned(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	for _, n := range []int{1, 127, 128, 4097} {
		b, err := ccl.NewBuffer[byte](ctx, n)
		assert.Equal(t, bytes.Repeat([]byte{0x7B}, n), cltest.Read(t, q, cltest.DestroyOnCleanup(t, b, err)))
	}
}

func TestRedZonesDoNotAffectCorrectProgram(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t, ccl.Profiling())
	p := cltest.Program(t, ctx, outOfBoundsSource)
	holds := ctx.RefCount()
	data := cltest.Make(1001, func(i int) float32 { return float32(i) })
	x := cltest.Buffer(t, ctx, data)
	deviceOnly, err := ccl.NewBuffer[float32](ctx, len(data), ccl.HostNoAccess, ccl.AllocHostPtr)
	cltest.DestroyOnCleanup(t, deviceOnly, err)

	require.NoError(t, p.Launch("copy", q, ccl.Range(len(data)), x, deviceOnly))
	require.NoError(t, p.Launch("twice", q, ccl.Range(len(data)), deviceOnly, 0))
	require.NoError(t, deviceOnly.Slice(1000, 1001).Fill(q, -1))
	require.NoError(t, deviceOnly.CopyTo(q, x))
	expected := cltest.Make(1001, func(i int) float32 { return float32(2 * i) })
	expected[1000] = -1
	assert.Equal(t, expected, cltest.Read(t, q, x))
	assert.ErrorIs(t, deviceOnly.Read(q, data), clerr.InvalidOperation)
	assert.Equal(t, []ccl.Mem{x, deviceOnly}, ctx.MemObjects())
	assert.Equal(t, holds+2, ctx.RefCount())
	assert.Equal(t, 1, x.RefCount())

	require.NoError(t, q.Finish())
	history, _, err := q.History()
	require.NoError(t, err)
	var names []string
	for _, h := range history {
		names = append(names, h.Name)
	}
	assert.ElementsMatch(t, []string{"copy", "twice", "FILL_BUFFER", "COPY_BUFFER", "READ_BUFFER"}, names)
}

func TestPooledAndAliasedBuffersHaveRedZones(t *testing.T) {
	t.Parallel()
	// Each returns a buffer of 64 floats that ends where its allocation does.
	for name, create := range map[string]func(*ccl.Context, *ccl.Queue) *ccl.Buffer[float32]{
		"pooled": func(_ *ccl.Context, q *ccl.Queue) *ccl.Buffer[float32] {
			pool := must(ccl.NewPool(q))
			defer pool.Destroy()
			used := must(ccl.NewPooledBuffer[float32](pool, 64))
			check(used.Fill(q, 0))
			used.Destroy()
			return must(ccl.NewPooledBuffer[float32](pool, 64))
		},
		"sub-buffer": func(ctx *ccl.Context, _ *ccl.Queue) *ccl.Buffer[float32] {
			parent := must(ccl.NewBuffer[float32](ctx, 4096+64))
			defer parent.Destroy()
			return must(ccl.NewSubBuffer(parent, 4096, 4096+64))
		},
		"reinterpreted": func(ctx *ccl.Context, _ *ccl.Queue) *ccl.Buffer[float32] {
			raw := must(ccl.NewBuffer[byte](ctx, 256))
			defer raw.Destroy()
			return must(ccl.NewBufferAs[float32](raw))
		},
	} {
		for _, itemCount := range []int{64, 65} {
			report := getRedZoneReport(t, func(ctx *ccl.Context, q *ccl.Queue, p *ccl.Program) {
				x := create(ctx, q)
				defer x.Destroy()
				mapping := must(x.Map(q, ccl.MapReadWrite))
				assert.Equal(t, slices.Repeat([]float32{math.Float32frombits(0x7B7B7B7B)}, 64), mapping.Data(), name)
				copy(mapping.Data(), slices.Repeat([]float32{2}, 64))
				check(mapping.Unmap())
				check(p.Launch("twice", q, ccl.Range(itemCount), x, 0))
				assert.Equal(t, slices.Repeat([]float32{4}, 64), must(x.ReadAll(q)), name)
			})
			assert.Equal(t, itemCount > 64, strings.Contains(report, "write out of bounds"), "%s: %s", name, report)
		}
	}
}

//cclvet:ignore tests a leak
func TestRedZonesOfLeakedBufferAreChecked(t *testing.T) {
	t.Parallel()
	report := getRedZoneReport(t, func(ctx *ccl.Context, q *ccl.Queue, p *ccl.Program) {
		check(p.Launch("store", q, ccl.Range(1), must(ccl.NewBuffer[float32](ctx, 4)), 4))
	})
	assert.Regexp(t, `(?s)leaked buffer.*write out of bounds`, report)
}

func TestLargestBufferCanBeCreated(t *testing.T) {
	ctx, q := cltest.Setup(t)
	limit := ctx.Devices()[0].MaxAllocSize()
	for _, n := range []int{limit, limit - 10_000} {
		b := must(ccl.NewBuffer[byte](ctx, n))
		assert.Equal(t, []byte{0x7B}, cltest.Read(t, q, b.Slice(n-1, n)))
		b.Destroy()
	}
}
