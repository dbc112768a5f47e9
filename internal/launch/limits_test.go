package launch

import (
	"testing"

	"github.com/stretchr/testify/assert"

	clerr "github.com/goccl/goccl/errors"
)

func TestLocalSizeLimitIsMaximumOfDeviceAndKernelLimits(t *testing.T) {
	for driver, limits := range map[string][2]int{"AMD": {256, 1024}, "NVIDIA": {1024, 256}} {
		l := Limits{DeviceMaxGroup: limits[0]}
		l.MaxGroupSize = limits[1]
		validate := func(local int) error {
			return l.validate(&Range{Global: NewSizes([]int{local}, 1), Local: NewSizes([]int{local}, 1)}, 0)
		}
		assert.NoError(t, validate(1024), driver)
		assert.ErrorIs(t, validate(1025), clerr.InvalidWorkGroupSize, driver)
	}
}
