package stress_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/registry"
)

// The seed is fixed unless -rapid.seed is given; -rapid.seed=0 draws one.
func TestRandomProgramsAgreeWithTheModel(t *testing.T) {
	before := runBaseline(t, withProgram(func(*ccl.Context, *ccl.Queue, *ccl.Program) {}))
	rapid.Check(t, func(t *rapid.T) {
		m := new(stateMachine)
		_, m.expectedFaultCount = registry.Faults(nil)
		defer func() {
			m.destroyRemaining(t)
			require.NoError(t, before.waitUntilRestored())
			m.Check(t)
		}()
		m.addContext(t)
		t.Repeat(rapid.StateMachineActions(m))
	})
}

// A stateMachine applies each action to the library and to the model. It also selects freed
// objects, for which the call must fail.
type stateMachine struct {
	contexts           []*contextModel
	expectedFaultCount int // in the registry's log
}

type buffer = *ccl.Buffer[int32]

var queueOptions = []ccl.QueueOption{nil, ccl.Profiling(), ccl.OutOfOrder()}

func (m *stateMachine) currentContext() *contextModel { return m.contexts[len(m.contexts)-1] }

// pickWrapper returns a wrapper of the latest context, most often one that is alive.
func pickWrapper[W refCounted](t *rapid.T, m *stateMachine) (W, *wrapperModel) {
	includeFreed := rapid.IntRange(0, 7).Draw(t, "random") == 7
	nodes := slices.DeleteFunc(slices.Clone(m.currentContext().nodes), func(n *wrapperModel) bool {
		_, hasType := n.refCounted.(W)
		return !hasType || !includeFreed && !areUsable(n)
	})
	if len(nodes) == 0 {
		t.Skip("no wrapper of this type exists")
	}
	n := nodes[len(nodes)-1-rapid.IntRange(0, len(nodes)-1).Draw(t, "age")]
	return n.refCounted.(W), n
}

// requireResult requires err to be nil if all objects are usable, and otherwise ErrDestroyed.
// It reports whether the call succeeded.
func requireResult(t *rapid.T, err error, objects ...*wrapperModel) bool {
	if areUsable(objects...) {
		require.NoError(t, err)
	} else {
		require.ErrorIs(t, err, clerr.ErrDestroyed)
	}
	return err == nil
}

// Check runs after every action.
func (m *stateMachine) Check(t *rapid.T) {
	for _, w := range m.contexts {
		for i, n := range w.nodes {
			require.Equal(t, n.computeRefCount(), n.RefCount(), "the count of %s, object %d", n, i)
		}
		require.True(t, slices.Equal(w.listMemObjects(), w.ctx.MemObjects()), "the list of buffers")
	}
	_, faultCount := registry.Faults(nil)
	require.Equal(t, m.expectedFaultCount, faultCount, "memcheck's reports")
}

func (m *stateMachine) addContext(t *rapid.T) {
	w := &contextModel{ctx: must(ccl.NewContext())}
	m.contexts = append(m.contexts, w)
	addWrapper(w, w.ctx)
	m.NewQueue(t)
	m.NewBuffer(t)
	m.NewProgram(t)
}

// destroyRemaining releases all references, oldest first, so that only holds keep parents alive.
func (m *stateMachine) destroyRemaining(t *rapid.T) {
	for _, w := range m.contexts {
		if w.userEvent != nil {
			require.NoError(t, w.userEvent.refCounted.(*ccl.UserEvent).Complete())
		}
		for _, n := range w.nodes {
			for range n.refs + n.ignoredDestroyCount {
				n.Destroy()
			}
			n.refs, n.ignoredDestroyCount = 0, 0
		}
		for _, mapping := range w.mappings {
			require.NoError(t, mapping.Unmap())
		}
		w.mappings = nil
	}
}

func (m *stateMachine) NewContext(t *rapid.T) {
	if areUsable(m.currentContext().nodes[0]) {
		t.Skip("the current context is still usable")
	}
	m.addContext(t)
}

func (m *stateMachine) NewQueue(t *rapid.T) {
	w, kinds := m.currentContext(), queueOptions
	if !w.ctx.Devices()[0].HasOutOfOrder() {
		kinds = kinds[:2]
	}
	q, err := ccl.NewQueue(w.ctx, kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "kind")])
	if requireResult(t, err, w.nodes[0]) {
		addWrapper(w, q, w.nodes[0])
	}
}

func (m *stateMachine) NewBuffer(t *rapid.T) {
	w, create := m.currentContext(), ccl.NewBufferFrom[int32]
	if rapid.Bool().Draw(t, "host storage") {
		create = ccl.NewBufferUsing[int32]
	}
	data := must(ccl.AlignedSlice[int32](length))
	copy(data, makeSequence(length, 1))
	if b, err := create(w.ctx, data); requireResult(t, err, w.nodes[0]) {
		addWrapper(w, b, w.nodes[0]).data = &bufferContents{expected: makeSequence(length, 1)}
	}
}

func (m *stateMachine) NewSubBuffer(t *rapid.T) {
	parent, n := pickWrapper[buffer](t, m)
	if b, err := ccl.NewSubBuffer(parent, 0, length); requireResult(t, err, n) {
		addWrapper(n.context, b, n.context.nodes[0], n).data = n.data
	}
}

func (m *stateMachine) NewPool(t *rapid.T) {
	q, n := pickWrapper[*ccl.Queue](t, m)
	if pool, err := ccl.NewPool(q); requireResult(t, err, n) {
		addWrapper(n.context, pool, n.context.nodes[0], n)
	}
}

func (m *stateMachine) NewPooledBuffer(t *rapid.T) {
	pool, n := pickWrapper[*ccl.Pool](t, m)
	_, queue := pickWrapper[*ccl.Queue](t, m)
	if b, err := ccl.NewPooledBuffer[int32](pool, length); requireResult(t, err, n) {
		pooled := addWrapper(n.context, b, n.context.nodes[0], n)
		pooled.data = new(bufferContents)
		if areUsable(queue) {
			pooled.data.expected = make([]int32, length)
			m.fill(t, queue, pooled)
		}
	}
}

func (m *stateMachine) NewProgram(t *rapid.T) {
	w := m.currentContext()
	var program *ccl.Program
	if requireResult(t, catchError(func() { program = loadProgram(w.ctx, "kernels.cl") }), w.nodes[0]) {
		addWrapper(w, program, w.nodes[0])
	}
}

func (m *stateMachine) NewKernel(t *rapid.T) {
	program, n := pickWrapper[*ccl.Program](t, m)
	if k, err := ccl.NewKernel(program, "chain"); requireResult(t, err, n) {
		addWrapper(n.context, k, n)
	}
}

func (m *stateMachine) NewUserEvent(t *rapid.T) {
	w := m.currentContext()
	if w.userEvent != nil {
		t.Skip("a user event is already incomplete")
	}
	if userEvent, err := ccl.NewUserEvent(w.ctx); requireResult(t, err, w.nodes[0]) {
		w.userEvent = addWrapper(w, userEvent, w.nodes[0])
	}
}

func (m *stateMachine) EndUserEvent(t *rapid.T) {
	w := m.currentContext()
	if w.userEvent == nil {
		t.Skip("no user event is incomplete")
	}
	if userEvent := w.userEvent.refCounted.(*ccl.UserEvent); rapid.Bool().Draw(t, "fail") {
		require.NoError(t, userEvent.Fail())
		w.recoverFromFailure(t)
	} else {
		require.NoError(t, userEvent.Complete())
	}
	w.userEvent, w.blockedContents = nil, nil
}

// recoverFromFailure consumes the pending dependency error of each queue.
func (w *contextModel) recoverFromFailure(t *rapid.T) {
	for _, data := range w.blockedContents {
		data.expected, data.event, data.queue = nil, nil, nil
	}
	for _, n := range w.nodes {
		if q, ok := n.refCounted.(*ccl.Queue); ok && areUsable(n) {
			if err := q.Finish(); w.blockedContents == nil || !errors.Is(err, dependencyFailed) {
				require.NoError(t, err)
			}
		}
	}
}

func (m *stateMachine) Ref(t *rapid.T) {
	_, n := pickWrapper[refCounted](t, m)
	if n.ref(); n.computeRefCount() > 0 {
		n.refs++
		return
	}
	if n.ignoredDestroyCount++; !n.context.isClosed {
		m.expectedFaultCount++
	}
}

func (m *stateMachine) Destroy(t *rapid.T) {
	_, n := pickWrapper[refCounted](t, m)
	n.Destroy()
	switch w := n.context; {
	case n.refs == 1 && n == w.userEvent:
		n.refs = 0
		m.expectedFaultCount++ // it was never completed
		w.recoverFromFailure(t)
		w.userEvent, w.blockedContents = nil, nil
	case n.refs > 0:
		n.refs--
	case n.ignoredDestroyCount > 0:
		n.ignoredDestroyCount--
	default:
		m.expectedFaultCount++ // an extra Destroy
	}
}

func (m *stateMachine) DestroyAll(t *rapid.T) {
	if rapid.IntRange(0, 3).Draw(t, "random") != 3 {
		t.Skip("DestroyAll runs in one of four draws")
	}
	w := m.currentContext()
	if w.ctx.DestroyAll(); w.nodes[0].computeRefCount() > 0 {
		w.destroyAll()
	}
}
