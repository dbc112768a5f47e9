package clc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/clc"
)

const typeNamesSource = `
	typedef struct Point { float x; } Point, Points[2][3];
	typedef global Point* PointPointer;
	typedef PointPointer Alias;
	typedef struct Opaque Opaque;
	typedef sampler_t Lens;
	typedef Lens Lens2;
	typedef void Nothing;
	typedef float image_t;
	typedef int Unused;
	enum __attribute__((packed)) mode { PLAIN };
	void helper(Unused u) {}
	kernel void none() __attribute__((reqd_work_group_size(1, 1, 1))) {}
	__attribute__((vec_type_hint(int))) void __kernel k(Alias a, const enum mode m, global struct Opaque* o, Lens2 l, unsigned n, global Points* p) {}`

func TestParameterTypesAreNamedAsADriverNamesThem(t *testing.T) {
	unit, err := clc.Parse(typeNamesSource, clc.Config{})
	require.NoError(t, err)
	assert.Equal(t, []string{"Lens2", "Point", "Points", "enum mode", "struct Opaque"}, unit.ListParameterTypes())
}

func TestLookupTypeFollowsTypedefs(t *testing.T) {
	unit, err := clc.Parse(typeNamesSource, clc.Config{})
	require.NoError(t, err)
	point := &clc.Record{Members: []clc.Member{{Name: "x", ElementType: "float"}}}
	for name, expected := range map[string]clc.NamedType{
		"struct Point":  {Member: clc.Member{Record: point}},
		"Points":        {Member: clc.Member{Record: point, Dimensions: 2}},
		"Alias":         {Member: clc.Member{Pointer: true}},
		"Opaque":        {IsSizeless: true},
		"Nothing":       {IsSizeless: true},
		"Lens2":         {IsSampler: true, IsSizeless: true},
		"image_t":       {},
		"enum mode":     {},
		"struct Absent": {},
	} {
		assert.Equal(t, expected, unit.LookupType(name), name)
	}
}

func TestAnAttributeLeavesAMemberWithoutElementType(t *testing.T) {
	unit, err := clc.Parse(`
		#define VECTOR __attribute__((ext_vector_type(4)))
		struct S { float a, *b; VECTOR float c; float VECTOR d; float e VECTOR; unsigned  char f[2]; };`, clc.Config{})
	require.NoError(t, err)
	var elementTypes []string
	for _, member := range unit.LookupType("struct S").Record.Members {
		elementTypes = append(elementTypes, member.ElementType)
	}
	assert.Equal(t, []string{"float", "", "", "", "", "unsigned char"}, elementTypes)
}
