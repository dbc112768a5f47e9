package ccl

import (
	"context"
	"fmt"

	clerr "github.com/goccl/goccl/errors"
)

// Flush submits the queue's commands to the device (clFlush), without waiting for them.
func (q *Queue) Flush() error {
	if err := q.useEntry(); err != nil {
		return wrapError("flush", q, err)
	}
	defer q.entry.Unpin()
	return wrapError("flush", q, q.sched.Flush())
}

// Finish blocks until all of the queue's commands have completed. It returns the error
// of the first that failed since the last Finish or Read.
func (q *Queue) Finish() error {
	if err := q.useEntry(); err != nil {
		return wrapError("finish", q, err)
	}
	defer q.entry.Unpin()
	err := q.sched.Finish()
	q.sched.Observe()
	return wrapError("finish", q, err)
}

// FinishContext is Finish without spinning, and returns ctx.Err() if ctx is done first. The
// commands then continue.
func (q *Queue) FinishContext(ctx context.Context) error {
	if err := q.useEntry(); err != nil {
		return wrapError("finish", q, err)
	}
	defer q.entry.Unpin()
	if ctx == nil {
		return wrapError("finish", q, errNilContext)
	}
	isIdle, err := q.sched.FinishIdle(ctx.Done())
	if isIdle {
		q.sched.Observe()
	} else {
		err = ctx.Err()
	}
	return wrapError("finish", q, err)
}

var errNilContext = fmt.Errorf("ctx is nil (%w)", clerr.ErrArgument)
