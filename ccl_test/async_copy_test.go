package ccl_test

import (
	"bytes"
	"crypto/rand"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

//go:embed testdata/async_copy.cl
var asyncCopySource string

// The elements that the two copies move for each work-item.
const firstCopyLength, secondCopyLength = 13, 2

type copyVariant struct {
	kernel                                 string
	exportFirst, sharedLocal, sharedGlobal bool
}

var copyVariants = []copyVariant{
	{"import_after_export_local", true, true, false},
	{"import_after_export_global", true, false, true},
	{"import_after_export_both", true, true, true},
	{"export_after_import_local", false, true, false},
	{"export_after_import_global", false, false, true},
	{"export_after_import_both", false, true, true},
}

// apply performs the two copies on the host, in the memories of one group.
// groupElementSize is the element size times the number of work-items.
func (v copyVariant) apply(local, global []byte, element, groupElementSize int) {
	n, m := firstCopyLength*groupElementSize, secondCopyLength*groupElementSize
	secondLocal, secondGlobal := local[n:], global[n:]
	if v.sharedGlobal {
		secondGlobal = global[n-m : n]
	}
	if v.sharedLocal {
		secondLocal = local[n-m : n]
	}
	if v.sharedLocal && v.sharedGlobal {
		secondLocal = local[n-m-element : n-element]
	}
	if v.exportFirst {
		copy(global[:n], local)
		copy(secondLocal, secondGlobal)
	} else {
		copy(local[:n], global)
		copy(secondGlobal, secondLocal)
	}
}

type copyType struct {
	name           string
	size, usedSize int // in bytes; a 3-vector leaves its fourth component unused
}

func listCopyTypes() (types []copyType) {
	sample := cltest.Size([]string{"uchar", "float3"}, []string{"char", "float3", "ulong16"}, nil)
	for scalar, size := range map[string]int{
		"char": 1, "uchar": 1, "short": 2, "ushort": 2, "int": 4, "uint": 4, "long": 8, "ulong": 8, "float": 4, "double": 8,
	} {
		for suffix, lanes := range map[string][2]int{"": {1, 1}, "2": {2, 2}, "3": {4, 3}, "4": {4, 4}, "8": {8, 8}, "16": {16, 16}} {
			if sample == nil || slices.Contains(sample, scalar+suffix) {
				types = append(types, copyType{scalar + suffix, size * lanes[0], size * lanes[1]})
			}
		}
	}
	return types
}

// findFirstDifference returns the first element in which a and b differ, or -1.
func (c copyType) findFirstDifference(a, b []byte) int {
	if bytes.Equal(a, b) {
		return -1
	}
	for at := 0; at < len(a); at += c.size {
		if !bytes.Equal(a[at:at+c.usedSize], b[at:at+c.usedSize]) {
			return at / c.size
		}
	}
	return -1
}

// copyFixture is shared by all cases under its mutex, since its memory is gigabytes on a CPU.
type copyFixture struct {
	sync.Mutex
	q                         *ccl.Queue
	groups, groupBytes        int
	local, global             []byte // the random contents that each case starts from
	actualLocal, actualGlobal []byte
	before, data, after       *ccl.Buffer[byte]
}

func newCopyFixture(t *testing.T) *copyFixture {
	t.Helper()
	ctx, q := cltest.Setup(t)
	f := &copyFixture{q: q, groups: cltest.Size(3, 37, 1111), groupBytes: q.Device().LocalMemSize() / 2}
	size := f.groups * f.groupBytes
	random := make([]byte, size+1)
	_, err := rand.Read(random)
	require.NoError(t, err)
	f.local, f.global = random[:size], random[1:]
	f.actualLocal, f.actualGlobal = make([]byte, size), make([]byte, size)
	f.before, f.data, f.after = cltest.Buffer(t, ctx, f.local), cltest.Buffer(t, ctx, f.local), cltest.Buffer(t, ctx, f.local)
	return f
}

func (f *copyFixture) run(t *testing.T, k *ccl.Kernel, v copyVariant, c copyType) {
	t.Helper()
	info, err := k.WorkGroupInfo(f.q.Device())
	require.NoError(t, err)
	items := max(1, min(info.MaxSize, f.groupBytes/((firstCopyLength+secondCopyLength)*c.size)))
	groupElementSize := items * c.size
	block := (firstCopyLength + secondCopyLength) * groupElementSize
	size := f.groups * block

	f.Lock()
	defer f.Unlock()
	require.NoError(t, f.data.Write(f.q, f.global[:size]))
	require.NoError(t, f.after.Slice(0, size).Fill(f.q, 0))
	require.NoError(t, k.Launch(f.q, ccl.Range(f.groups*items).Local(items),
		f.before, f.data, f.after, ccl.Local[byte](firstCopyLength*groupElementSize), ccl.Local[byte](secondCopyLength*groupElementSize)))
	require.NoError(t, f.data.Read(f.q, f.actualGlobal[:size]))
	require.NoError(t, f.after.Read(f.q, f.actualLocal[:size]))

	local, global := make([]byte, block), make([]byte, block)
	for group := range f.groups {
		at := group * block
		copy(local, f.local[at:])
		copy(global, f.global[at:])
		v.apply(local, global, c.size, groupElementSize)
		require.Equal(t, -1, c.findFirstDifference(global, f.actualGlobal[at:at+block]), "wrong global element in group %d of %d work-items", group, items)
		require.Equal(t, -1, c.findFirstDifference(local, f.actualLocal[at:at+block]), "wrong local element in group %d of %d work-items", group, items)
	}
}

func TestAsyncCopyFollowsAnEarlierOneThatSharesItsMemory(t *testing.T) {
	t.Parallel()
	f := newCopyFixture(t)
	device := f.q.Device()
	hasFence, form := 0, "wait_group_events and a barrier"
	if device.HasExtension("cl_khr_async_work_group_copy_fence") {
		hasFence, form = 1, "async_work_group_copy_fence"
	}
	t.Logf("%d groups on %s, with %s between the copies", f.groups, device.Name(), form)

	for _, c := range listCopyTypes() {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if strings.HasPrefix(c.name, "double") && !device.HasExtension("cl_khr_fp64") {
				t.Skip("the device has no double precision")
			}
			program := cltest.Program(t, f.q.Context(), asyncCopySource,
				fmt.Sprintf("-DT=%s -DFIRST=%d -DSECOND=%d -DHAS_FENCE=%d", c.name, firstCopyLength, secondCopyLength, hasFence))
			for _, v := range copyVariants {
				t.Run(v.kernel, func(t *testing.T) {
					k, err := program.Kernel(v.kernel)
					require.NoError(t, err)
					f.run(t, k, v, c)
				})
			}
		})
	}
}
