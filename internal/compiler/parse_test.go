package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/internal/compiler"
	"github.com/goccl/goccl/internal/source"
)

// The expected value is the driver's own: the kernels that it finds in the same text.
func TestParseTakesTheGroupsThatTheDriverTakes(t *testing.T) {
	conditions := []string{
		"defined cl_khr_fp64", "defined(cl_khr_no_such_extension)", "__OPENCL_VERSION__ >= 300", "true",
		"__OPENCL_C_VERSION__ == CL_VERSION_1_2", "INT_MIN < -5 && ULONG_MAX > 5", "defined M_PI_F && defined FLT_MAX && defined DBL_EPSILON",
		"defined __FAST_RELAXED_MATH__", "__has_builtin(__builtin_offsetof)", "__has_attribute(no_such_attribute)",
		"defined __kernel", "defined as_float", "__has_include(<no_such_header.h>)", "QUOTED == 97", "!defined CHAR_BIT",
		"defined(__has_builtin) && __has_builtin(__builtin_expect)", "!defined __has_attribute", "defined __has_feature",
		"defined __has_include_next", "defined __is_identifier", "defined __building_module", "defined __has_no_such_operator",
	}
	var text strings.Builder
	text.WriteString("#undef CHAR_BIT\n")
	for i, condition := range conditions {
		fmt.Fprintf(&text, "#if %s\nkernel void k%d(global int* x) {}\n#endif\n", condition, i)
	}
	const options = "-cl-fast-relaxed-math -DQUOTED='a'"
	ctx, q := cltest.Setup(t)
	expected, err := cltest.Program(t, ctx, text.String(), options).KernelNames()
	require.NoError(t, err)

	unit, err := source.FromStrings([]string{text.String()})
	require.NoError(t, err)
	spec := compiler.BuildSpec{
		Context: ctx.Handle(), Devices: []cl.Handle{q.Device().Handle()}, Macros: &compiler.MacroCache{},
		Sources: []compiler.Source{{Unit: unit, Options: options}}, Released: func(err error) { assert.NoError(t, err) },
	}
	parsed, err := spec.Parse(0)
	require.NoError(t, err)
	var defined []string
	for i := range conditions {
		if name := fmt.Sprint("k", i); parsed.Defines(name) {
			defined = append(defined, name)
		}
	}
	assert.ElementsMatch(t, expected, defined)

	defer cl.Intercept(func(call *cl.Call) {
		assert.NotEqual(t, "clBuildProgram", call.Func.Name, "the answers are cached")
		call.Do()
	})()
	_, err = spec.Parse(0)
	assert.NoError(t, err)
}
