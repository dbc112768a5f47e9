package clc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/clc"
)

func TestRecordMembersReflectPreprocessing(t *testing.T) {
	unit, err := clc.Parse(`
		#define FIELD(type, name) type name;
		typedef struct Body Body, Bodies[2], *BodyPointer;
		typedef float Matrix[2][3];
		typedef struct { float3 low, high; } Box;
		struct __attribute__((packed)) Body {
			FIELD(float, mass)
		#ifdef CHARGED
			float charge;
		#endif
			union { int id; struct { uchar r : 4, : 4; }; };
			Matrix frames[4];
			const struct Pair { int a; } pairs[2];
			struct Unused { int b; };
			Box;
			__typeof__(Box) box;
			__typeof__(1) number;
			global Body* next[2], (*rows)[3], (*unsized)[];
			__UINT8_TYPE__ tail[][2];
		};
		void declared(void);
		void defined(void) { typedef struct { int c; } Box; }`, clc.Config{})
	require.NoError(t, err)

	box := &clc.Record{Members: []clc.Member{{Name: "low", ElementType: "float3"}, {Name: "high", ElementType: "float3"}}}
	pair := &clc.Record{Members: []clc.Member{{Name: "a", ElementType: "int"}}}
	body := &clc.Record{Members: []clc.Member{
		{Name: "mass", ElementType: "float"},
		{Record: &clc.Record{Union: true, Members: []clc.Member{
			{Name: "id", ElementType: "int"},
			{Record: &clc.Record{Members: []clc.Member{
				{Name: "r", BitField: true, ElementType: "uchar"}, {BitField: true, ElementType: "uchar"},
			}}},
		}}},
		{Name: "frames", Dimensions: 3, ElementType: "Matrix"},
		{Name: "pairs", Dimensions: 1, Record: pair},
		{Name: "box", Record: box},
		{Name: "number", Unknown: true},
		{Name: "next", Dimensions: 1, Pointer: true},
		{Name: "rows", Pointer: true},
		{Name: "unsized", Pointer: true},
		{Name: "tail", Dimensions: 2, Flexible: true, ElementType: "__UINT8_TYPE__"},
	}}
	for typeName, expected := range map[string]*clc.Record{
		"Body": body, "struct Body": body, "Box": box, "struct Pair": pair,
		"Bodies": nil, "BodyPointer": nil, "Matrix": nil, "union Body": nil, "float3": nil, "Absent": nil,
	} {
		assert.Equal(t, expected, unit.Record(typeName), typeName)
	}
	assert.True(t, unit.Defines("defined"))
	assert.False(t, unit.Defines("declared"))
}
