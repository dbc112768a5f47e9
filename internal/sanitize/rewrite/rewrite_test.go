package rewrite

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/clc"
)

func TestProgramsWhoseSemanticsCouldChangeAreRejected(t *testing.T) {
	for source, expected := range map[string]string{
		"__attribute__((overloadable)) void atomic_add(global float *p, float x) {}": "function atomic_add overloads a built-in function",
		"int __attribute__((overloadable)) sign(int x) { return x; }":                "function sign overloads a built-in function",
		"kernel void a() { local int x; } kernel void b() { a(); }":                  "local variable x is declared in a kernel that is also called",
		"kernel void a(global int4 *v, int i) { v[0][i++] += 1; }":                   "the subscript of a vector has a side effect",
	} {
		unit, err := clc.Parse(source, clc.Config{})
		require.NoError(t, err)
		_, err = Rewrite([]*clc.Unit{unit}, Options{})
		assert.EqualError(t, err, "<source>:1: "+expected)
	}
}
