package kernels_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/kernels"
)

// injectGroupLimit makes each kernel report limit as its CL_KERNEL_WORK_GROUP_SIZE. It returns
// a queue on the portable path, in a context whose programs are built under that limit.
func injectGroupLimit(t *testing.T, limit int) *ccl.Queue {
	t.Cleanup(cl.Intercept(func(c *cl.Call) {
		if c.Do(); c.Func.Name == "clGetKernelWorkGroupInfo" && c.Args[2] == cl.KernelWorkGroupSize && c.Args[4] != 0 {
			memview.Slice[int](memview.At(c.Args[4], 8))[0] = limit
		}
	}))
	_, q := cltest.Setup(t)
	kernels.SetPath(q, kernels.PortablePath)
	return q
}

func TestKernelWithALowGroupLimitGetsASmallerForm(t *testing.T) {
	q := injectGroupLimit(t, 100)
	s := sample{N: 2*kernels.GetTileLength(q, kernels.Scanning, 4, 0) + 5, Offset: 1}
	add[uint32]().checkScans(t, q, s)
	expected := map[kernels.Algorithm]int{kernels.Scanning: 64, kernels.Reducing: 64}
	if cltest.Size(false, true, true) {
		checkSort[uint32](t, q, s) // serial passes, between which work-groups scan the counts
		expected[kernels.Sorting] = 1
	}
	assert.Equal(t, expected, kernels.GetGroupSizes(q))
}

// Each algorithm costs two builds for each limit, so only the full run has them all.
func TestAlgorithmsAgreeWithGoUnderALowGroupLimit(t *testing.T) {
	tests := listTestsOf[uint32]("uint32", 0, 1<<32-1)
	defaults := slices.DeleteFunc(slices.Clone(tests), func(c namedTest) bool { return c.name != "uint32/uniform" })
	for _, limit := range cltest.Size([]int{1}, []int{1}, []int{1, 32, 128}) {
		t.Run(strconv.Itoa(limit), func(t *testing.T) {
			q := injectGroupLimit(t, limit)
			for _, c := range cltest.Size(defaults, defaults, tests) {
				t.Run(c.name, func(t *testing.T) { c.test(t, q) })
			}
			for _, groupSize := range kernels.GetGroupSizes(q) {
				assert.LessOrEqual(t, groupSize, limit)
			}
		})
	}
}
