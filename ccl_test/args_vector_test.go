package ccl_test

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/cltest"
)

// vectorGroups are all vector types, as many to a kernel as the minimum parameter size limit allows.
var vectorGroups = []struct {
	name, extension string
	zeros           []any
}{
	{"narrow", "", []any{
		ccl.Char2{}, ccl.Char3{}, ccl.Char4{}, ccl.Char8{}, ccl.Char16{},
		ccl.UChar2{}, ccl.UChar3{}, ccl.UChar4{}, ccl.UChar8{}, ccl.UChar16{},
		ccl.Short2{}, ccl.Short3{}, ccl.Short4{}, ccl.Short8{}, ccl.Short16{},
		ccl.UShort2{}, ccl.UShort3{}, ccl.UShort4{}, ccl.UShort8{}, ccl.UShort16{},
		ccl.Int2{}, ccl.Int3{}, ccl.Int4{}, ccl.Int8{}, ccl.Int16{},
		ccl.UInt2{}, ccl.UInt3{}, ccl.UInt4{}, ccl.UInt8{}, ccl.UInt16{},
	}},
	{"wide", "", []any{
		ccl.Long2{}, ccl.Long3{}, ccl.Long4{}, ccl.Long8{}, ccl.Long16{},
		ccl.ULong2{}, ccl.ULong3{}, ccl.ULong4{}, ccl.ULong8{}, ccl.ULong16{},
		ccl.Float2{}, ccl.Float3{}, ccl.Float4{}, ccl.Float8{}, ccl.Float16{},
	}},
	{"double", "cl_khr_fp64", []any{ccl.Double2{}, ccl.Double3{}, ccl.Double4{}, ccl.Double8{}, ccl.Double16{}}},
	{"half", "cl_khr_fp16", []any{ccl.Half2{}, ccl.Half3{}, ccl.Half4{}, ccl.Half8{}, ccl.Half16{}}},
}

// Every other parameter is a typedef, so that the probe covers each scalar and each width.
func TestArgsEveryVectorTypeReachesTheKernel(t *testing.T) {
	t.Parallel()
	for _, group := range vectorGroups {
		t.Run(group.name, func(t *testing.T) {
			t.Parallel()
			ctx, q := cltest.Setup(t)
			var head, params, body string
			if group.extension != "" {
				requireFloatExtension(t, q.Device(), group.extension)
				head = "#pragma OPENCL EXTENSION " + group.extension + " : enable\n"
			}
			var expected []int32
			args := []any{nil}
			for i, zero := range group.zeros {
				v := reflect.New(reflect.TypeOf(zero)).Elem()
				name := strings.ToLower(v.Type().Name())
				width, _ := strconv.Atoi(strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz"))
				if i%2 == 1 {
					head, name = head+fmt.Sprintf("typedef %s t%d;\n", name, i), fmt.Sprint("t", i)
				}
				params += fmt.Sprintf(", %s v%d", name, i)
				for component := range width {
					n := len(expected)%127 + 1
					v.Index(component).Set(reflect.ValueOf(n).Convert(v.Type().Elem()))
					read := fmt.Sprintf("v%d.s%x", i, component)
					if group.name == "half" { // n is its bits
						read = "as_ushort(" + read + ")"
					}
					body, expected = body+fmt.Sprintf("out[%d] = %s;\n", len(expected), read), append(expected, int32(n))
				}
				args = append(args, v.Interface())
			}
			k := getKernel(t, cltest.Program(t, ctx, head+"kernel void lanes(global int* out"+params+") {\n"+body+"}"), "lanes")
			out := cltest.Buffer(t, ctx, make([]int32, len(expected)))
			args[0] = out
			require.NoError(t, k.Launch(q, ccl.Range(1), args...))
			cltest.AssertContents(t, q, out, expected)

			for i := range group.zeros {
				for j, other := range group.zeros {
					if i != j {
						assertRejected(t, k.SetArg(1+i, other), fmt.Sprintf("got %T for", other))
					}
				}
			}
		})
	}
}

func TestArgsThreeComponentVectorsHaveTheSizeOfFour(t *testing.T) {
	t.Parallel()
	ctx, q := cltest.Setup(t)
	k := getKernel(t, cltest.Program(t, ctx, `kernel void shift(global float3* x, float3 by) { x[get_global_id(0)] += by; }`), "shift")
	x := cltest.Buffer(t, ctx, []ccl.Float3{{1, 2, 3}, {4, 5, 6}})
	require.NoError(t, k.Launch(q, ccl.Range(2), x, [3]float32{10, 20, 30}))
	assertLaunchesRejected(t, q, k, []any{x, ccl.Float3{}}, []argCase{
		{0, cltest.Buffer(t, ctx, make([][3]float32, 2)), "use ccl.Float3"},
		{1, 1.0, "expected a ccl.Float3"},
		{1, [3]float64{}, "[3]float64"},
	})

	actual := cltest.Read(t, q, x)
	assert.Equal(t, [][]float32{{11, 22, 33}, {14, 25, 36}}, [][]float32{actual[0][:3], actual[1][:3]})
}
