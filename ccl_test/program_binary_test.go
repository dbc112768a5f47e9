package ccl_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/quirks"
	"github.com/goccl/goccl/internal/saved"
)

func TestProgramMayBeSavedConcurrently(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	for range cltest.Size(2, 40, 40) {
		p := cltest.Program(t, ctx, "kernel void k(global int* x) { x[get_global_id(0)]++; }")
		var saves [3][]byte
		var errs [3]error
		var saving sync.WaitGroup
		for i := range saves {
			saving.Go(func() { saves[i], errs[i] = p.MarshalBinary() })
		}
		saving.Wait()
		require.NoError(t, errors.Join(errs[:]...))
		require.True(t, slices.Equal(saves[0], saves[1]) && slices.Equal(saves[0], saves[2]), "the saves differ")
	}
}

func TestProgramSavedFileKeepsSignatures(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	path := filepath.Join(t.TempDir(), "my scale.bin")
	p, err := ccl.NewProgram(ctx, realScaleSource)
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	assert.ErrorContains(t, cltest.DestroyOnCleanup(t, p, err).Save(path), "call Build or Compile first")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "old", string(data))

	require.NoError(t, p.Build())
	assert.ErrorIs(t, p.Save(filepath.Join(path+".d", "x")), os.ErrNotExist)
	require.NoError(t, p.Save(path))
	data, err = os.ReadFile(path)
	require.NoError(t, err)

	// A loaded program can be saved again.
	for range 2 {
		ctx, q = cltest.Setup(t)
		p, err = ccl.NewProgramFromSaved(ctx, data)
		assertScaleKernelWorks(t, q, cltest.DestroyOnCleanup(t, p, err))
		data, err = p.MarshalBinary()
		require.NoError(t, err)
	}

	corrupt := slices.Clone(data)
	corrupt[len(data)/2]++
	foreign, err := os.ReadFile("../internal/saved/testdata/format1.bin")
	require.NoError(t, err)
	for substring, data := range map[string][]byte{
		"truncated":                    data[:len(data)-1],
		"only 0 bytes":                 nil,
		"checksum":                     corrupt,
		"not a saved goccl program":    []byte(realScaleSource),
		"not for " + q.Device().Name(): foreign,
	} {
		_, err := ccl.NewProgramFromSaved(ctx, data)
		assertRejected(t, err, substring)
		assert.ErrorIs(t, err, clerr.InvalidBinary)
	}
}

func TestProgramFromBinariesRequiresSizedValuesForUnknownTypes(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	binaries, err := cltest.Program(t, ctx, realScaleSource).Binaries()
	require.NoError(t, err)
	p, err := ccl.NewProgramFromBinaries(ctx, binaries)
	require.NoError(t, cltest.DestroyOnCleanup(t, p, err).Build())

	x := cltest.Buffer(t, ctx, []float32{2, -4})
	require.NoError(t, p.Launch("scale", q, ccl.Range(2), x, float32(1.5)))
	cltest.AssertContents(t, q, x, []float32{3, -6})
	assertRejected(t, p.Launch("scale", q, ccl.Range(2), x, 2), "int32 or int64")

	_, err = ccl.NewProgramFromBinaries(ctx, nil)
	assertRejected(t, err, "len(binaries) 0 differs from the context's device count 1")
	_, err = ccl.NewProgramFromBinaries(ctx, [][]byte{{}})
	assertRejected(t, err, "empty")
}

func TestSavedProgramRunsOnEveryDeviceOfItsContext(t *testing.T) {
	cltest.Serial(t)
	devices, err := ccl.Devices(ccl.SamePlatform)
	require.NoError(t, err)
	assertSavedProgramRunsOn(t, devices)
}

func TestSavedProgramRunsOnSubDevices(t *testing.T) {
	cltest.Serial(t)
	devices, err := ccl.Devices()
	require.NoError(t, err)
	subDevices, err := ccl.NewSubDevices(devices[0], ccl.Equally(1))
	if errors.Is(err, clerr.ErrNotSupported) {
		t.Skip(err)
	}
	require.NoError(t, err)
	for _, d := range subDevices {
		t.Cleanup(d.Destroy)
	}
	assertSavedProgramRunsOn(t, subDevices[:min(2, len(subDevices))])
}

func assertSavedProgramRunsOn(t *testing.T, devices []*ccl.Device) {
	t.Helper()
	ctx, err := ccl.NewContextFromDevices(devices...)
	data, err := cltest.Program(t, cltest.DestroyOnCleanup(t, ctx, err), realScaleSource).MarshalBinary()
	require.NoError(t, err)
	p, err := ccl.NewProgramFromSaved(ctx, data)
	cltest.DestroyOnCleanup(t, p, err)
	for _, d := range devices {
		assertScaleKernelWorks(t, cltest.Queue(t, ctx, ccl.OnDevice(d)), p)
	}
}

func TestProgramIsSplittableOnlyIfAllItsCodeIsKnown(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	listSplittable := func(objects ...*ccl.Program) []string {
		data, err := linkPrograms(t, ctx, objects).MarshalBinary()
		require.NoError(t, err)
		file, err := saved.Decode(data)
		require.NoError(t, err)
		return file.SplittableKernels
	}
	caller := compileProgram(t, ctx, `int get_value(void);
		kernel void call(global int* x) { *x = get_value(); }
		kernel void clear(global int* x) { *x = 0; }`)
	independent := compileProgram(t, ctx, "int get_value(void) { return get_global_id(0); }")
	assert.Equal(t, []string{"call", "clear"}, listSplittable(caller, independent))
	assert.Equal(t, []string{"clear"}, listSplittable(caller, compileProgram(t, ctx, "int get_value(void) { return get_global_size(0); }")))

	binaries, err := independent.Binaries()
	require.NoError(t, err)
	unknown, err := ccl.NewProgramFromBinaries(ctx, binaries)
	assert.Empty(t, listSplittable(caller, cltest.DestroyOnCleanup(t, unknown, err)))
}

//go:generate testdata/spirv/generate

func readSPIRVModule(t *testing.T) []byte {
	t.Helper()
	module, err := os.ReadFile("testdata/spirv/affine.spv")
	require.NoError(t, err)
	return module
}

func TestProgramFromSPIRVRunsAndIsSaved(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	p, err := ccl.NewProgramFromIL(ctx, readSPIRVModule(t))
	if errors.Is(err, clerr.ErrNotSupported) {
		t.Skip(err) // make test-pocl7 fails on a skip
	}
	require.NoError(t, cltest.DestroyOnCleanup(t, p, err).Build())
	data, err := p.MarshalBinary()
	require.NoError(t, err)
	loaded, err := ccl.NewProgramFromSaved(ctx, data)

	for _, p := range []*ccl.Program{p, cltest.DestroyOnCleanup(t, loaded, err)} {
		x := cltest.Buffer(t, ctx, []uint32{2, 4})
		if quirks.Of(q.Device()).Has(quirks.SPIRVLacksArgInfo) {
			assertRejected(t, p.Launch("affine", q, ccl.Range(2), x, 1.5, uint32(3<<30)), "float32(x)")
			require.NoError(t, p.Launch("affine", q, ccl.Range(2), x, float32(1.5), uint32(3<<30)))
			cltest.AssertContents(t, q, x, []uint32{3<<30 + 3, 3<<30 + 6})
			continue
		}
		require.NoError(t, p.Launch("affine", q, ccl.Range(2), x, 1.5, 3<<30))
		cltest.AssertContents(t, q, x, []uint32{3<<30 + 3, 3<<30 + 6})
		assertRejected(t, p.Launch("affine", q, ccl.Range(2), uint64(8), 1.5, 1), "expected a *ccl.Buffer")
		assertRejected(t, p.Launch("affine", q, ccl.Range(2), x, 1.5, 0.5), "expected an integer")
	}
}

func TestProgramFromCorruptSPIRVIsRejected(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	module := readSPIRVModule(t)
	for substring, data := range map[string][]byte{
		"not a SPIR-V module": []byte(realScaleSource),
		"truncated after 30":  module[:30],
		"truncated":           module[:len(module)-4],
		"corrupt at byte 20":  slices.Concat(module[:20], make([]byte, 4)),
	} {
		_, err := ccl.NewProgramFromIL(ctx, data)
		assertRejected(t, err, substring)
	}
}

func TestProgramFromBuiltInKernels(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	_, err := ccl.NewProgramFromBuiltIns(ctx, "no.such.kernel")
	require.ErrorIs(t, err, clerr.ErrNotSupported)
	const add = "pocl.add.i8"
	if !strings.Contains(err.Error(), add) {
		t.Skip(err)
	}
	p, err := ccl.NewProgramFromBuiltIns(ctx, add)
	if errors.Is(err, clerr.BuildProgramFailure) {
		t.Skip("PoCL's packages list this kernel, but lack common_builtin_kernels.cl: ", err)
	}
	cltest.DestroyOnCleanup(t, p, err)
	a, b, sum := cltest.Buffer(t, ctx, []int8{1, -2}), cltest.Buffer(t, ctx, []int8{10, 20}), cltest.Buffer(t, ctx, []int8{0, 0})
	require.NoError(t, p.Launch(add, q, ccl.Range(2), a, b, sum))
	cltest.AssertContents(t, q, sum, []int8{11, 18})
}
