package compiler

import (
	"github.com/goccl/goccl/internal/clc"
	"github.com/goccl/goccl/internal/worksize"
)

// FindSplittable returns the kernels whose range may be split on every device: see
// [worksize.FindSplittable]. It is empty if a source is unknown or cannot be parsed.
func (r *BuildSpec) FindSplittable() map[string]bool {
	if !r.IsComplete() || r.IsAdopted {
		return nil
	}
	var units []*clc.Unit
	for _, s := range r.Sources {
		parsed, err := r.parseForDevices(s)
		if err != nil {
			return nil
		}
		units = append(units, parsed...)
	}
	return worksize.FindSplittable(units)
}
