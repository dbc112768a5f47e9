package kernels

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/registry"
)

// A workspace is the state of the algorithms for one queue. A mutex serializes
// the calls, and the queue runs their commands in that order, so each call may
// reuse the scratch memory of the last without waiting for it.
//
// Its methods record the first error of a call in err. After that they enqueue and
// allocate nothing, and return placeholders, so an algorithm has no error paths.
type workspace struct {
	mu sync.Mutex // guards the rest; never held while waiting for a result

	q     *ccl.Queue
	entry *registry.Entry
	target
	hasDoubles bool
	cache      *programCache

	scratch map[scratchKey]*ccl.Buffer[byte]
	epoch   uint32                              // the last one used in the tile status buffer
	results map[resultClass][]*ccl.Buffer[byte] // those that no call is about to read

	// Of the call that holds mu.
	acquired []*program
	err      error
	inputs   [maxInputs]input // reused, as args is, since small calls are bound by the host
	args     []any
}

// lockWorkspace returns the queue's workspace, for the caller to unlock.
func lockWorkspace(q *ccl.Queue) (*workspace, error) {
	entry := registry.EntryOf(q)
	if !entry.IsAlive() {
		// The queue's own error says where it was destroyed.
		return nil, cmp.Or(q.Flush(), clerr.ErrDestroyed)
	}
	w := registry.GetAttachment[workspace](entry)
	w.mu.Lock()
	if w.q == nil {
		if err := w.init(q); err != nil {
			w.mu.Unlock()
			return nil, err
		}
	}
	return w, nil
}

// init sets w.q only if it succeeds.
func (w *workspace) init(q *ccl.Queue) (err error) {
	if w.target, err = describeTarget(q); err != nil {
		return err
	}
	w.q, w.entry, w.hasDoubles = q, registry.EntryOf(q), q.Device().HasDouble()
	w.cache = registry.GetAttachment[programCache](registry.EntryOf(q.Context()))
	w.scratch = map[scratchKey]*ccl.Buffer[byte]{}
	w.results = map[resultClass][]*ccl.Buffer[byte]{}
	return nil
}

// enqueue runs the body of the exported function of that name.
func enqueue(name string, q *ccl.Queue, body func(w *workspace)) error {
	w, err := lockWorkspace(q)
	if err == nil {
		defer w.mu.Unlock()
		body(w)
		err, w.err = w.err, nil
		w.cache.release(w.acquired)
		clear(w.acquired)
		clear(w.inputs[:])
		w.acquired = w.acquired[:0]
	}
	return wrapError(name, err)
}

func wrapError(name string, err error) error {
	if err != nil {
		return fmt.Errorf("kernels.%s: %w", name, err)
	}
	return nil
}

// fail records err, unless it is nil or the call has failed already.
func (w *workspace) fail(err error) { w.err = cmp.Or(w.err, err) }

// reject fails the call with an error that matches ErrArgument.
func (w *workspace) reject(format string, args ...any) { w.fail(newArgumentError(format, args...)) }

func (w *workspace) failWithoutDoubles() {
	w.fail(fmt.Errorf("float64 requires cl_khr_fp64, which %s lacks (%w)", w.q.Device().Name(), clerr.ErrNotSupported))
}

// acquireProgram returns a program that is valid until the call ends.
func (w *workspace) acquireProgram(s spec) *program {
	if !w.hasDoubles && slices.ContainsFunc(s.listTypes(), func(t *dataType) bool { return t.usesDouble }) {
		w.failWithoutDoubles()
	}
	if w.err != nil {
		return newProgram(programKey{s, w.target})
	}
	p, err := w.cache.acquire(w.q.Context(), programKey{s, w.target})
	w.acquired = append(w.acquired, p)
	w.fail(err)
	return p
}

// countResidentGroups returns the number of groups for a kernel in which each takes many of
// tileCount tiles: about as many as the device runs at once.
func (w *workspace) countResidentGroups(p *program, tileCount int) int {
	groupCount := w.q.Device().ComputeUnits() * residentItems / p.group
	return min(tileCount, max(groupCount, divideRoundingUp(tileCount, p.getMaxTilesPerGroup())))
}

// newLocalArg returns length elements of local memory, for a pointer to T_BITS.
func newLocalArg(element *dataType, length int) ccl.Arg {
	switch element.size {
	case 1:
		return ccl.Local[uint8](length)
	case 2:
		return ccl.Local[uint16](length)
	case 4:
		return ccl.Local[uint32](length)
	}
	return ccl.Local[uint64](length)
}

// launch enqueues groupCount work-groups of a kernel.
func (w *workspace) launch(p *program, kernel string, groupCount int, args ...any) {
	if w.err == nil {
		w.err = p.compiled.Launch(kernel, w.q, ccl.Range(groupCount*p.group).Local(p.group), args...)
	}
}
