package stress_test

import (
	"slices"

	"github.com/goccl/goccl/ccl"
)

// The model implements the ownership rule: an object is alive while the
// program has a reference to it, or a live object holds it.

type refCounted interface {
	Destroy()
	RefCount() int
	String() string
}

// A wrapperModel is the expected state of one wrapper.
type wrapperModel struct {
	refCounted
	ref                 func()
	context             *contextModel
	holds               []*wrapperModel
	refs                int
	ignoredDestroyCount int // Destroy calls for references that DestroyAll removed
	data                *bufferContents
}

// A contextModel is a context with every object ever created in it.
type contextModel struct {
	ctx      *ccl.Context
	nodes    []*wrapperModel // the context's is the first
	mappings []*mapping
	isClosed bool

	userEvent       *wrapperModel     // the single incomplete user event, or nil
	blockedContents []*bufferContents // buffers whose commands may be waiting for userEvent
}

// bufferContents is the expected data of a buffer and its sub-buffers.
type bufferContents struct {
	expected []int32 // nil once a failure or a race has made them undefined
	isMapped bool

	// The last command that accessed the data. event is nil for a method that returns none.
	queue *wrapperModel
	event *ccl.Event
}

type mapping struct {
	*ccl.Mapping[int32]
	buffer, queue *wrapperModel
}

func addWrapper[W interface {
	refCounted
	Ref() W
}](w *contextModel, wrapper W, holds ...*wrapperModel) *wrapperModel {
	n := &wrapperModel{refCounted: wrapper, ref: func() { wrapper.Ref() }, context: w, holds: holds, refs: 1}
	w.nodes = append(w.nodes, n)
	return n
}

func (n *wrapperModel) computeRefCount() int {
	count := n.refs
	for _, other := range n.context.nodes {
		if slices.Contains(other.holds, n) && other.computeRefCount() > 0 {
			count++
		}
	}
	for _, m := range n.context.mappings {
		if m.buffer == n || m.queue == n {
			count++
		}
	}
	return count
}

func areUsable(nodes ...*wrapperModel) bool {
	return !slices.ContainsFunc(nodes, func(n *wrapperModel) bool { return n.context.isClosed || n.computeRefCount() == 0 })
}

// listMemObjects returns the buffers that the context must list.
func (w *contextModel) listMemObjects() (list []ccl.Mem) {
	for _, n := range w.nodes {
		if mem, ok := n.refCounted.(ccl.Mem); ok && n.computeRefCount() > 0 {
			list = append(list, mem)
		}
	}
	return list
}

func (w *contextModel) destroyAll() {
	w.isClosed, w.userEvent, w.blockedContents = true, nil, nil
	for _, n := range w.nodes {
		n.ignoredDestroyCount, n.refs = n.ignoredDestroyCount+n.refs, 0
	}
}
