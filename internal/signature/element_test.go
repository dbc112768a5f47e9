package signature

import (
	"reflect"
	"structs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Stand-ins for the vector types of package ccl, which imports this one.
type (
	Float3 [4]float32
	Float4 [4]float32
	Int4   [4]int32
)

func init() { vectorPackage = reflect.TypeFor[Float4]().PkgPath() }

type (
	point  struct{ X, Y float32 }
	padded struct {
		_ structs.HostLayout
		A float32
		_ [12]byte
		B Float4
	}
	gapInside struct {
		A float32
		B Float4
	}
	gapAtEnd struct {
		A Float4
		B float32
	}
	emptyAtEnd struct {
		A int32
		_ struct{}
	}
)

func getElement[T any](t testing.TB) *Element {
	e, err := ElementOf[T]()
	require.NoError(t, err)
	return e
}

func getElementError[T any]() error {
	_, err := ElementOf[T]()
	return err
}

func TestElementsHaveOpenCLLayout(t *testing.T) {
	summarize := func(e *Element) []any { return []any{e.Name, e.Size, e.Align, e.Scalar, e.Width, e.Vector} }
	assert.Equal(t, []any{"signature.Float3", 16, 16, Float, 3, true}, summarize(getElement[Float3](t)))
	assert.Equal(t, []any{"[3]float32", 12, 4, Float, 3, false}, summarize(getElement[[3]float32](t)))
	assert.Equal(t, []any{"complex64", 8, 8, Float, 2, true}, summarize(getElement[complex64](t)))
	assert.Equal(t, []any{"signature.padded", 32, 16, NoScalar, 0, false}, summarize(getElement[padded](t)))
	first := getElement[point](t)
	assert.Same(t, first, getElement[point](t))
}

func TestInvalidTypesAreRejectedWithTheFix(t *testing.T) {
	for expected, err := range map[string]error{
		"use int32 or int64":                 getElementError[int](),
		"field N: the size of uint":          getElementError[struct{ N [2]uint }](),
		"field S: string holds a Go pointer": getElementError[struct{ S string }](),
		"*float32 holds a Go pointer":        getElementError[*float32](),
		"interface {} holds a Go pointer":    getElementError[any](),
		"size is zero":                       getElementError[struct{}](),
	} {
		assert.ErrorContains(t, err, expected)
	}
}

func TestUnpaddedStructsAreRejectedUnlessTheParameterIsPacked(t *testing.T) {
	for expected, e := range map[string]*Element{
		"4 in Go and 16 in OpenCL C; add `_ [12]byte` before it": getElement[gapInside](t),
		"add `_ [12]byte` after field B":                         getElement[gapAtEnd](t),
		"field In: field B is at offset 4":                       getElement[struct{ In [2]gapInside }](t),
		"move the empty field after A":                           getElement[[2]emptyAtEnd](t),
	} {
		for _, p := range []Param{
			{}, newGlobalParam("void*"), withType(newGlobalParam("U*"), Type{Kind: Union, Size: e.Size}),
			withType(newGlobalParam("S*"), Type{Kind: Struct, Size: e.Size}),
		} {
			assert.ErrorContains(t, p.Accepts(e), expected, p)
		}
	}
	_, err := new(Param).Encode(nil, gapAtEnd{})
	assert.ErrorContains(t, err, "after field B")
}
