package ccl

import (
	"cmp"
	"fmt"
	"time"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/hrtime"
	"github.com/goccl/goccl/internal/worksize"
)

// TuneWorksizes is [Kernel.SuggestWorksizes] by measurement: it times launch with many local sizes
// for size work-items, and returns the fastest range on q's device. It blocks until q is idle and
// all measurements have completed.
//
// launch must enqueue the kernel on q with the range that it receives. It is called many times, so
// use scratch buffers if the kernel modifies its inputs. A range whose first launch fails is
// skipped; if all fail, the error is returned. A nil launch returns ErrArgument.
func (k *Kernel) TuneWorksizes(q *Queue, launch func(NDRange) error, size ...int) (NDRange, error) {
	return k.tune(q, launch, size, false)
}

// TuneExactWorksizes is TuneWorksizes among local sizes that divide size.
func (k *Kernel) TuneExactWorksizes(q *Queue, launch func(NDRange) error, size ...int) (NDRange, error) {
	return k.tune(q, launch, size, true)
}

func (k *Kernel) tune(q *Queue, launch func(NDRange) error, size []int, exact bool) (NDRange, error) {
	const operation = "tune work sizes for"
	if !q.tableEntry().IsAlive() {
		return NDRange{}, k.wrapError(operation, useWrapper(q))
	}
	r, limits, err := k.suggestRange(q.device, size, exact)
	switch {
	case err != nil:
		return NDRange{}, k.wrapError(operation, err)
	case launch == nil:
		return NDRange{}, k.wrapError(operation, fmt.Errorf("launch function is nil (%w)", clerr.ErrArgument))
	}
	// Earlier commands must not be timed, and their errors must not be attributed to a candidate.
	if err := q.Finish(); err != nil {
		return NDRange{}, k.wrapError(operation, err)
	}

	requested := Range(size...).spec.Global.Value
	withLocalSize := func(local worksize.Size) NDRange {
		r.spec.Global.Value, r.spec.Local.Value = worksize.RoundUp(requested, local), local
		return r
	}
	candidates := worksize.ListCandidates(limits, len(size), requested, exact)
	fastest, err := worksize.SelectFastest(candidates, func(local worksize.Size, n int) (time.Duration, error) {
		var err error
		start := hrtime.Now()
		for i := 0; i < n && err == nil; i++ {
			err = launch(withLocalSize(local))
		}
		err = cmp.Or(err, q.Finish())
		return hrtime.Now().Sub(start), err
	})
	if err != nil {
		return NDRange{}, k.wrapError(operation, err)
	}
	return withLocalSize(fastest), nil
}
