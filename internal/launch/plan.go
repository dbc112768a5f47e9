package launch

import (
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/worksize"
)

// plan is a validated range, and the clEnqueueNDRangeKernel calls that cover it. An instance caches
// its last plan, since loops launch one range many times.
type plan struct {
	limits     *Limits
	localBytes int // of the arguments
	parts      []cl.Geometry
	requested  Range
}

// update sets p to the plan for r, or leaves it unchanged after an error. It splits r only if no
// efficient local size divides it and isSplittable reports true.
func (p *plan) update(l *Limits, r *Range, localBytes int, isSplittable func() bool) error {
	if err := r.Validate(); err != nil {
		return err
	}
	if err := l.validate(r, localBytes); err != nil {
		return err
	}
	var array [8]worksize.Part
	whole, parts := worksize.Part{Global: r.Global.Value, Local: l.Required}, array[:0]
	if r.Local.Dims != 0 {
		whole.Local = r.Local.Value
	} else if localBytes == 0 {
		parts = worksize.Split(l.Limits, r.Global.Dims, whole.Global, parts)
	}
	if len(parts) == 0 || !isSplittable() {
		parts = append(parts[:0], whole)
	}
	*p = plan{l, localBytes, p.parts[:0], *r}
	for _, part := range parts {
		for axis, offset := range r.Offset.Value {
			part.Offset[axis] += offset
		}
		p.parts = append(p.parts, cl.Geometry{Offset: part.Offset, Global: part.Global, Local: part.Local})
	}
	return nil
}

func (p *plan) issue(call *cl.Command, kernel cl.Handle) error {
	for i := range p.parts {
		if err := call.Launch(kernel, p.requested.Global.Dims, &p.parts[i]); err != nil {
			return p.limits.explainError(&p.requested, err)
		}
	}
	return nil
}
