package signature

import (
	"reflect"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type pair[T any] struct{ A, B T }

func TestDeclarationFollowsTheGoStruct(t *testing.T) {
	type body struct {
		At    Float3 `cl:"at"`
		Trail [2][3]point
		Ends  pair[point]
		Tag   struct{ ID uint16 }
		_     [14]byte
	}
	text, err := Declare(reflect.TypeFor[body]())
	require.NoError(t, err)
	assert.Equal(t, `typedef struct {
    float X;
    float Y;
} point;
typedef struct {
    point A;
    point B;
} pair_point;
typedef struct {
    float3 at;
    point Trail[2][3];
    pair_point Ends;
    struct {
        ushort ID;
    } Tag;
    uchar _pad82[14];
} body;
`, regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(text, ""))
}

func TestUndeclarableTypesAreRejected(t *testing.T) {
	type keyword struct{ local int32 }
	type outer = point
	type point struct{ P outer }
	for expected, goType := range map[string]reflect.Type{
		"not a named struct": reflect.TypeFor[float32](),
		"add `_ [12]byte`":   reflect.TypeFor[gapInside](),
		`called "local"`:     reflect.TypeOf(keyword{local: 1}),
		"both be called":     reflect.TypeFor[point](),
	} {
		_, err := Declare(goType)
		assert.ErrorContains(t, err, expected)
	}
}
