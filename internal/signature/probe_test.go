package signature

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/clc"
)

func newProbeOf(t *testing.T, source string, typeNames ...string) *Probe {
	t.Helper()
	unit, err := clc.Parse(source+"\n", clc.Config{})
	require.NoError(t, err)
	return NewProbe(unit, nil, typeNames)
}

// evaluateAsEmptyStructs returns the values that a compiler gives if every type is a struct of 0 bytes.
func evaluateAsEmptyStructs(p *Probe) []int {
	const structCode = 512 * (12 + 32*1)
	values := make([]int, len(p.Expressions))
	for i, expression := range p.Expressions {
		if strings.Contains(expression, "encode") {
			values[i] = structCode
		}
	}
	return values
}

func TestProbeIsLinearInTheSourceAndLimitsNestedFields(t *testing.T) {
	const depth = 60
	source := "typedef struct {} S0;"
	for i := range depth {
		source += fmt.Sprintf("typedef struct { S%d a; const S%[1]d b; } S%d;", i, i+1)
	}
	p := newProbeOf(t, source, "S3", "S60")
	assert.Less(t, len(p.Expressions), 10*depth)
	types := p.Decode(evaluateAsEmptyStructs(p))
	require.Len(t, types, 2)
	assert.Len(t, types["S3"].Type.Layout.Fields, 2)
	assert.Contains(t, types["S60"].Type.Layout.Error, "more than 65536 fields")
}

func TestABitFieldLeavesTheEnclosingStructsWithoutFields(t *testing.T) {
	p := newProbeOf(t, "struct Inner { int flag : 1; }; struct Outer { struct Inner inner; };", "struct Outer")
	outer := p.Decode(evaluateAsEmptyStructs(p))["struct Outer"].Type
	param := withType(newGlobalParam("Outer*"), outer)
	assert.ErrorContains(t, param.Accepts(getElement[point](t)), "bit-field")
}

func TestInconsistentValuesAreNotDecoded(t *testing.T) {
	p := newProbeOf(t, "struct Inner {}; struct Outer { struct Inner inner; };", "struct Outer")
	values := evaluateAsEmptyStructs(p)
	require.NotNil(t, p.Decode(values))
	for i, expression := range p.Expressions {
		if strings.Contains(expression, "offsetof") {
			values[i] = 4
		}
	}
	assert.Nil(t, p.Decode(values))
}
