package version

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseIgnoresTheVendorsText(t *testing.T) {
	for text, expected := range map[string]Number{
		"OpenCL 1.2 (Oclgrind 21.10)": {1, 2},
		"OpenCL 3.0 CUDA 13.0.84":     {3, 0},
		"OpenCL 3.1":                  {3, 1},
		"OpenCL 2.10-beta":            {2, 10},
		"OpenCL C 1.2 PoCL":           {1, 2},
		"OpenGL 4.6":                  {},
		"OpenCL 3":                    {},
		"":                            {},
	} {
		assert.Equal(t, expected, Parse(text), text)
	}
}

func TestAtLeastComparesTheMajorNumberFirst(t *testing.T) {
	assert.True(t, Number{3, 0}.AtLeast(1, 2))
	assert.True(t, Number{1, 2}.AtLeast(1, 2))
	assert.False(t, Number{1, 2}.AtLeast(2, 0))
	assert.False(t, Number{1, 1}.AtLeast(1, 2))
}

func FuzzParse(f *testing.F) {
	f.Add(uint8(3), uint8(0), "CUDA 13.0")
	f.Fuzz(func(t *testing.T, major, minor uint8, vendor string) {
		assert.Equal(t, Number{int(major), int(minor)}, Parse(fmt.Sprintf("OpenCL %d.%d %s", major, minor, vendor)))
		assert.GreaterOrEqual(t, Parse(vendor).Major, 0)
	})
}
