package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
)

// A session is the implementation that runs a case in this process.
type session struct {
	ctx *ccl.Context
	q   *ccl.Queue

	setup func(s *session) trial
	trial trial
	ops   int
	owned []interface{ Destroy() }
}

// failure carries an error from check to the session, which ends the case with it.
type failure struct{ error }

// check and must keep error handling out of the untimed parts of a case.
func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.error
		if errors.Is(r.error, clerr.ErrNotSupported) {
			*err = errUnsupported
		}
	default:
		panic(r)
	}
}

// destroyAtEnd destroys the wrapper when the case ends.
func destroyAtEnd[W interface{ Destroy() }](s *session, wrapper W) W {
	s.owned = append(s.owned, wrapper)
	return wrapper
}

// source returns the text of cl/name.cl.
func source(name string) string {
	return string(must(os.ReadFile("cl/" + name + ".cl")))
}

// program builds cl/name.cl.
func (s *session) program(name string, options ...string) *ccl.Program {
	prg := destroyAtEnd(s, must(ccl.NewProgram(s.ctx, source(name))))
	check(prg.Build(options...))
	return prg
}

// buffer returns a buffer that holds words.
func (s *session) buffer(words []uint32) *ccl.Buffer[uint32] {
	return destroyAtEnd(s, must(ccl.NewBufferFrom(s.ctx, words)))
}

// zeros returns a buffer of n zeros.
func (s *session) zeros(n int) *ccl.Buffer[uint32] {
	return s.buffer(make([]uint32, n))
}

// newChecksumFunc returns a trial's sum: the checksums of the buffers, added up.
func (s *session) newChecksumFunc(buffers ...*ccl.Buffer[uint32]) func() uint32 {
	return func() (sum uint32) {
		for _, b := range buffers {
			sum += checksum(must(b.ReadAll(s.q)))
		}
		return sum
	}
}

func (s *session) begin() (err error) {
	defer catch(&err)
	s.q = destroyAtEnd(s, must(ccl.NewQueue(s.ctx)))
	s.trial = s.setup(s)
	return s.q.Finish()
}

func (s *session) run(n int) (elapsed time.Duration, err error) {
	defer catch(&err)
	if s.trial.before == nil {
		return s.time(n), nil
	}
	for range n {
		check(s.trial.before())
		check(s.q.Finish())
		elapsed += s.time(1)
	}
	return elapsed, nil
}

func (s *session) time(n int) time.Duration {
	first, step := s.ops, s.trial.step
	s.ops += n
	start := time.Now()
	if step == nil {
		check(s.trial.run(first, n))
	} else {
		for op := first; op < first+n; op++ {
			if err := step(op); err != nil {
				check(fmt.Errorf("operation %d: %w", op, err))
			}
		}
	}
	check(s.q.Finish())
	return time.Since(start)
}

func (s *session) sum() (sum uint32, err error) {
	defer catch(&err)
	return s.trial.sum(), nil
}

func (s *session) end() {
	for _, wrapper := range slices.Backward(s.owned) {
		wrapper.Destroy()
	}
	*s = session{}
}
