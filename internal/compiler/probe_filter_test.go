package compiler

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlySourcesThatMayHaveDeclaredParameterTypesAreParsed(t *testing.T) {
	const typedef = "typedef float real;\n"
	for text, expected := range map[string]bool{
		"#define real float\nkernel void k(real x) {}":                                                  false,
		typedef + "kernel void k(void) {} // a kernel for real x":                                       false,
		typedef + "__kernel void k(__global const float4 *restrict x, /* real */ unsigned int n) {}":    false,
		typedef + "kernel __attribute__((vec_type_hint(int))) void k(image2d_t i, sampler_t s) {}":      false,
		typedef + "#line 1 \"kernel.cl\"\nreal twice(real x);\nkernel void my_kernel(global int* x) {}": false,
		typedef + "#define DEFINE(name) kernel void name##_kernel(int n) {}":                            false,
		typedef + "kernel void a(int n) {} kernel void b(int n, global real* x) {}":                     true,
		typedef + "#define KERNEL __kernel\nKERNEL void k(real x) {}":                                   true,
		typedef + "kernel void k(PARAMETERS(real)) {}":                                                  true,
		typedef + "kernel void k(PARAMETERS) {}":                                                        true,
	} {
		assert.Equal(t, expected, mayNeedProbe(text), text)
	}
}
