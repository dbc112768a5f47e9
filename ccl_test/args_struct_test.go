package ccl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

type (
	argBody struct {
		Mass float32
		_    [12]byte
		Pos  ccl.Float4
	}
	argScene struct {
		Bodies [2]argBody
		Tint   ccl.UChar4 `cl:"color"`
		Steps  int16
		_      [10]byte
	}
)

func TestArgsDeclaredStructsReachTheKernel(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	body, err := ccl.Declare[argBody]()
	require.NoError(t, err)
	scene, err := ccl.Declare[argScene]()
	require.NoError(t, err)
	p, err := ccl.NewProgram(ctx, body, scene, `
		kernel void pick(global argBody* out, argScene s) {
			out[1].Mass = s.Bodies[1].Mass + s.color.z + s.Steps;
			out[1].Pos = s.Bodies[0].Pos;
		}`)
	require.NoError(t, cltest.DestroyOnCleanup(t, p, err).Build())

	out := cltest.Buffer(t, ctx, make([]argBody, 2))
	s := argScene{Bodies: [2]argBody{{Pos: ccl.Float4{1, 2, 3, 4}}, {Mass: 0.5}}, Tint: ccl.UChar4{2: 20}, Steps: 300}
	require.NoError(t, p.Launch("pick", q, ccl.Range(1), out, s))
	cltest.AssertContents(t, q, out, []argBody{{}, {Mass: 320.5, Pos: ccl.Float4{1, 2, 3, 4}}})

	assertLaunchesRejected(t, q, getKernel(t, p, "pick"), []any{out, s}, []argCase{
		{0, cltest.Buffer(t, ctx, make([]float32, 16)), "a struct of 32 bytes"},
		{1, &s, "got *ccl_test.argScene"},
		{1, struct{ Name string }{}, "Go pointer"},
		{1, struct{ N int }{}, "int32 or int64"},
		{1, [20]float32{}, "a Go struct"},
	})
}

const layoutSource = `
typedef struct { float a; float4 b; } Inside;
struct end { float4 a; float b; };
typedef struct { float3 pos; float mass; } Particle;
typedef struct { int id; float weight; } Pair;
typedef struct { Pair pairs[2]; } Nested;
typedef struct {
	int a;
#ifdef EXTRA
	int b;
#endif
} Unread;
#ifdef WIDE
typedef struct { long id; float2 weight; } Either;
#else
typedef struct { int id; float weight; } Either;
#endif
kernel void k(Inside inside, struct end end, Particle particle, Pair pair, Nested nested, Unread unread, global Inside* many,
	Either either) {}`

type (
	// Go structs that are valid in themselves.
	argArrayInside struct {
		A float32
		B [4]float32
	}
	argPaddedLate struct {
		A float32
		B [4]float32
		_ [12]byte
	}
	argSwapped struct {
		Weight float32
		ID     int32
	}
	argFlagged struct {
		ID int32
		On bool
		_  [3]byte
	}
	argPoint[T any] struct{ X, Y T }
)

func TestArgsStructLayoutsAreCompared(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	k := getKernel(t, cltest.Program(t, ctx, layoutSource), "k")
	const inside, end, particle, pair, nested, unread, many, either = 0, 1, 2, 3, 4, 5, 6, 7

	assertSetArgResults(t, k, []argCase{
		{inside, argBody{}, ""},
		{inside, struct {
			A          float32
			Pad        [3]int32
			X, Y, Z, W float32
		}{}, ""},
		{particle, struct {
			X, Y, Z, _, Mass float32
			_                [12]byte
		}{}, ""},
		{pair, struct {
			Key uint32
			_   float32
		}{}, ""},
		{particle, struct {
			X, Y, Z float32
			Pad     int32
			Mass    float32
			_       [12]byte
		}{}, ""},
		{end, struct {
			A [2]argPoint[float32]
			B float32
			_ [12]byte
		}{}, ""},
		{nested, struct {
			A int32
			B float32
			C uint32
			D float32
		}{}, ""},
		{unread, struct{ A int32 }{}, ""},
		{many, cltest.Buffer(t, ctx, make([]argBody, 1)), ""},

		{inside, struct {
			A float32
			B ccl.Float4
		}{}, "field B is at offset 4 in Go and 16 in OpenCL C; add `_ [12]byte` before it"},
		{inside, argArrayInside{}, "field B is at offset 4 in Go and 16 in the kernel; add `_ [12]byte` before it"},
		{inside, argPaddedLate{}, "add `_ [12]byte` before it"},
		{inside, struct{ First, X, Y, Z, W float32 }{}, "too few for the kernel's fields a at 0, b at 16"},
		{many, cltest.Buffer(t, ctx, make([]argPaddedLate, 1)), "add `_ [12]byte` before it"},
		{end, struct {
			A ccl.Float4
			B float32
		}{}, "add `_ [12]byte` after field B"},
		{end, struct {
			A [4]float32
			B float32
		}{}, "add `_ [12]byte` after field B"},
		{particle, struct {
			P [3]float32
			M float32
			_ [16]byte
		}{}, "field M is at offset 12 in Go and 16 in the kernel; add `_ [4]byte` before it"},
		{pair, argSwapped{}, "field Weight is at offset 0 in Go and 4 in the kernel, whose fields are id at 0, weight at 4"},
		{pair, struct{ X, Y float32 }{}, "field X is float32 in Go, where the kernel has int id"},
		{pair, struct{ Both int64 }{}, "field Both is int64"},
		{pair, struct{ argFlagged }{}, "field argFlagged.On is bool in Go, where the kernel has float weight"},
		{pair, struct {
			ID int32
			On [2]bool
			_  [2]byte
		}{}, "field On is [2]bool in Go"},
		{pair, argFlagged{}, "field On is bool in Go, where the kernel has float weight"},
		{pair, struct {
			On     bool
			_      [3]byte
			Weight float32
		}{}, ""},
		{nested, struct{ Pairs [2]argSwapped }{}, "field Pairs.Weight"},
		{nested, struct {
			A       int32
			B, C, D float32
		}{}, "field C is float32 in Go, where the kernel has int pairs.id"},
		{pair, struct{ argPoint[int32] }{}, "field argPoint.Y is int32 in Go, where the kernel has float weight"},
		{end, struct {
			A argPoint[float64]
			B float32
			_ [12]byte
		}{}, "field A.X is float64 in Go, where the kernel has float4 a"},
		{either, argSwapped{}, "field Weight is at offset 0 in Go and 4 in the kernel"},
		{unread, struct{ A, B int32 }{}, "4 too many"},
	})
}

const sharedHeaderSource = `
#define PACKED __attribute__((packed))
#define ALIGN(n) __attribute__((aligned(n)))
#define charge(x)
#ifdef __cplusplus
extern "C" {
#endif
typedef struct PACKED { int id; float weight; } Pair;
typedef struct ALIGN(8) { int pad_h ALIGN(4); int pad_w; } PACKED Margins;
typedef struct { float3 corners[2]; } Edge;
typedef struct { float2 pos; float mass, charge; } Body;
typedef struct { Pair both[2]; } Pairs;
typedef struct { float x[2], y[2]; } Spans;
typedef struct { float4 color; float alpha; } Paint;
#ifdef __cplusplus
}
#endif
kernel void k(Pair pair, Margins margins, Edge edge, Body body, Pairs pairs, Spans spans, Paint paint) {}`

func TestArgsStructsOfASharedHeaderAreCompared(t *testing.T) {
	t.Parallel()
	ctx, _ := cltest.Setup(t)
	const pair, margins, edge, body, pairs, spans, paint = 0, 1, 2, 3, 4, 5, 6
	type (
		weighted struct {
			ID     int32
			Weight float32
		}
		corner struct {
			X, Y, Z float32
			Pad     int32
		}
		forces struct{ Charge, Mass float32 }
	)
	assertSetArgResults(t, getKernel(t, cltest.Program(t, ctx, sharedHeaderSource), "k"), []argCase{
		{margins, struct{ PadH, PadW int32 }{}, ""},
		{edge, struct{ Corners [2]corner }{}, ""},
		{spans, struct{ X, Y argPoint[float32] }{}, ""},
		{paint, struct {
			Red, Green, Blue, Alpha, Opacity float32
			_                                [12]byte
		}{}, ""},
		{pairs, struct {
			Both struct{ First, Second weighted }
		}{}, ""},

		{pair, argSwapped{}, "field Weight is at offset 0 in Go and 4 in the kernel"},
		{margins, struct{ PadW, PadH int32 }{}, "field PadW is at offset 0"},
		{edge, struct {
			Corners [2][3]float32
			_       [8]byte
		}{}, "use ccl.Float3"},
		{body, struct{ Mass, Charge, X, Y float32 }{}, "field Mass is at offset 0 in Go and 8 in the kernel"},
		{body, struct {
			Pos ccl.Float2
			Of  forces
		}{}, "field Of.Charge is at offset 8 in Go and 12 in the kernel"},
	})
}

// assertSetArgResults expects a case without a substring to be accepted.
func assertSetArgResults(t *testing.T, k *ccl.Kernel, cases []argCase) {
	t.Helper()
	for _, c := range cases {
		if err := k.SetArg(c.index, c.value); c.substring == "" {
			assert.NoError(t, err)
		} else {
			assertRejected(t, err, c.substring)
		}
	}
}
