package worksize_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/clc"
	"github.com/goccl/goccl/internal/worksize"
)

func formatKernel(body string) string {
	return "__kernel void k(__global int *p) {\nint i = get_global_id(0);\n" + body + "\n}\n"
}

// findSplittable returns the splittable functions of a program with one unit for each source.
func findSplittable(t *testing.T, options string, sources ...string) []string {
	var units []*clc.Unit
	for _, source := range sources {
		unit, err := clc.Parse(source, clc.Config{Options: options})
		require.NoError(t, err, source)
		_, err = unit.ParseBodies()
		require.NoError(t, err, source)
		units = append(units, unit)
	}
	return slices.Sorted(maps.Keys(worksize.FindSplittable(units)))
}

func TestGeometryIndependentKernelsAreSplittable(t *testing.T) {
	for name, source := range map[string]string{
		"plain":          formatKernel("p[i] = (uint)i;"),
		"built-ins":      formatKernel("p[i] = convert_int(native_sin(sqrt((float)(i)))) + vload2(0, p).x + get_work_dim();"),
		"own function":   "int twice(int);\n" + formatKernel("p[i] = twice(i);") + "int twice(int x) { return (x) * 2; }",
		"pasting":        "#define J(a, b) a ## b\n" + formatKernel("p[J(get_global_, id)(0)] = 1;"),
		"comments":       formatKernel("// no barrier(), it's \\\np[i] = get_global_size(0);\n/* local */"),
		"string":         formatKernel(`constant char *s = "barrier"; p[i] = s[0] + '"';`),
		"similar names":  formatKernel("int local_sum = 1, group = 2; p[i] = local_sum + group;"),
		"skipped group":  formatKernel("#ifdef DEBUG\nprintf(\"%d\", get_local_id(0));\n#endif"),
		"unused macro":   "#define N get_global_size(0)\n" + formatKernel(""),
		"unused type":    "typedef volatile int Flag;\n" + formatKernel(""),
		"another kernel": "kernel void other(global volatile int* p) { barrier(0); }\n" + formatKernel(""),
		"pragmas":        "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" + formatKernel("#pragma unroll\nfor (;;) __attribute__((opencl_unroll_hint)) for (;;) {}"),
		"histogram":      "#define COUNT(x) atomic_inc(&p[x])\n" + formatKernel("COUNT(i & 7); if (i > (3)) atomic_add(p, min(i, 2));"),
	} {
		assert.Contains(t, findSplittable(t, "", source), "k", name)
	}
}

func TestGeometryDependentKernelsAreNotSplittable(t *testing.T) {
	for name, source := range map[string]string{
		"continuation":            formatKernel("p[i] = get_global_\\\nsize(0);"),
		"pasting":                 "#define J(a, b) a ## b\n" + formatKernel("J(lo, cal) int x;"),
		"indirect call":           "int f(void) { return get_group_id(0); }\nint g(void) { return f(); }\n" + formatKernel("p[i] = g();"),
		"recursion":               "int g(void);\nint f(void) { return g() + get_group_id(0); }\nint g(void) { return f(); }\n" + formatKernel("g();"),
		"typedef":                 "typedef local int A;\ntypedef A B;\n" + formatKernel("B x;"),
		"struct member":           "struct S { volatile int a; };\n" + formatKernel("((global struct S*)p)->a = 1;"),
		"variable":                "global volatile int unused, flag;\n" + formatKernel("flag = 1;"),
		"assembler name":          "int max(int) __asm__(\"get_local_id\");\n" + formatKernel("p[i] = max(0);"),
		"unknown pragma":          "#pragma redefine_extname f get_local_id\n" + formatKernel(""),
		"pragma operator":         `_Pragma("redefine_extname f get_local_id")` + formatKernel(""),
		"unknown built-in":        formatKernel("p[i] = acme_core_id();"),
		"declared, never defined": "int core(void);\n" + formatKernel("p[i] = core();"),
		"callee in parentheses":   formatKernel("p[i] = (acme_core_id)();"),
		"local memory":            formatKernel("__local int x;"),
		"address space":           formatKernel("__attribute__((address_space(3))) int x;"),
		"pointer attribute":       formatKernel("int* const __attribute__((address_space(3))) x;"),
		"volatile":                formatKernel("*(volatile global int*)p = 1;"),
		"assembly":                formatKernel(`asm("");`),
		"atomic result":           formatKernel("p[atomic_inc(p)] = i;"),
		"nested atomic":           formatKernel("atomic_add(p, atomic_inc(p));"),
		"atomic as a block value": formatKernel("i = ({ atomic_inc(p); });"),
		"atomic as a condition":   formatKernel("for (; atomic_inc(p); ) p[i]++;"),
		"required group":          "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global int*);\n" + formatKernel(""),
	} {
		assert.NotContains(t, findSplittable(t, "", source), "k", name)
	}
	for name := range strings.FieldsSeq(`get_global_size get_global_offset get_global_linear_id
		get_local_id get_local_size get_local_linear_id get_enqueued_local_size get_group_id get_num_groups
		get_sub_group_size get_max_sub_group_size get_num_sub_groups sub_group_reduce_add work_group_all
		async_work_group_copy wait_group_events barrier mem_fence opencl_local printf
		enqueue_kernel atomic_xchg atomic_cmpxchg atomic_load atom_xchg
		_Z15get_global_sizej _local_size_x __builtin_amdgcn_workitem_id_x __nvvm_read_ptx_sreg_tid_x
		intel_get_eu_id arm_get_core_id clock_read_device`) {
		assert.Empty(t, findSplittable(t, "-DX="+name, formatKernel("X;")), name)
		assert.Empty(t, findSplittable(t, "-DX="+name, formatKernel("X(0);")), name)
	}
}

func TestCallsAreFollowedAcrossUnits(t *testing.T) {
	library := "int one(void) { return 1; }\nint size(void) { return get_global_size(0); }\n"
	assert.Equal(t, []string{"k", "one"}, findSplittable(t, "", library, "int one(void);"+formatKernel("p[i] = one();")))
	assert.Equal(t, []string{"one"}, findSplittable(t, "", library, "int size(void);"+formatKernel("p[i] = size();")))
}

func TestAnUnparsableBodyMakesNothingSplittable(t *testing.T) {
	unit, err := clc.Parse("void f(void) { ^{}(); }\n"+formatKernel(""), clc.Config{})
	require.NoError(t, err)
	assert.Empty(t, worksize.FindSplittable([]*clc.Unit{unit}))
}
