package stress_test

import (
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/goccl/goccl/ccl"
)

// buildWaitList returns the events that order a command on queue after the last command that
// accessed data.
func (data *bufferContents) buildWaitList(t *rapid.T, queue *wrapperModel) ccl.Events {
	switch last := data.queue; {
	case data.event != nil || last == nil || last == queue:
		return ccl.Events{data.event}
	case areUsable(last):
		marker, err := last.refCounted.(*ccl.Queue).EnqueueMarker()
		require.NoError(t, err)
		return ccl.Events{marker}
	}
	data.expected = nil // a command without an event on a freed queue cannot be waited for
	return nil
}

// An operation is a command in its forms without and with an event, and its effect on the model.
type operation struct {
	withoutEvent func(q *ccl.Queue) error
	enqueue      func(q *ccl.Queue, wait ccl.Events) (*ccl.Event, error)
	effect       func(old []int32) []int32
}

// submit runs a random form of v on target, which may wait for the incomplete user event.
func (m *stateMachine) submit(t *rapid.T, queue, target *wrapperModel, v operation, others ...*wrapperModel) {
	w, data, q := m.currentContext(), target.data, queue.refCounted.(*ccl.Queue)
	if data.isMapped {
		t.Skip("the buffer is mapped")
	}
	objects := append(slices.Clip(others), queue, target)
	isWithoutEvent := rapid.Bool().Draw(t, "withoutEvent") && (data.queue == nil || data.queue == queue)
	waitsForUserEvent := !isWithoutEvent && w.userEvent != nil && rapid.Bool().Draw(t, "waitsForUserEvent")
	var wait ccl.Events
	if areUsable(objects...) && !isWithoutEvent {
		wait = data.buildWaitList(t, queue)
	}
	if waitsForUserEvent {
		wait = append(wait, w.userEvent.refCounted.(*ccl.UserEvent).Event())
	}
	var event *ccl.Event
	var err error
	if isWithoutEvent {
		err = v.withoutEvent(q)
	} else {
		event, err = v.enqueue(q, wait)
	}
	if !requireResult(t, err, objects...) {
		return
	}
	if data.queue, data.event = queue, event; data.expected != nil {
		data.expected = v.effect(data.expected)
	}
	if waitsForUserEvent || w.blockedContents != nil {
		w.blockedContents = append(w.blockedContents, data)
	}
}

func (m *stateMachine) Fill(t *rapid.T) {
	_, queue := pickWrapper[*ccl.Queue](t, m)
	_, target := pickWrapper[buffer](t, m)
	m.fill(t, queue, target)
}

func (m *stateMachine) fill(t *rapid.T, queue, target *wrapperModel) {
	b, value := target.refCounted.(buffer), rapid.Int32().Draw(t, "value")
	m.submit(t, queue, target, operation{
		func(q *ccl.Queue) error { return b.Fill(q, value) },
		func(q *ccl.Queue, wait ccl.Events) (*ccl.Event, error) { return b.EnqueueFill(q, value, wait...) },
		func([]int32) []int32 { return slices.Repeat([]int32{value}, length) },
	})
}

func (m *stateMachine) LaunchByName(t *rapid.T) {
	_, queue := pickWrapper[*ccl.Queue](t, m)
	b, target := pickWrapper[buffer](t, m)
	p, program := pickWrapper[*ccl.Program](t, m)
	r, term := ccl.Range(length), rapid.Int32Range(0, 2).Draw(t, "term")
	m.submit(t, queue, target, operation{
		func(q *ccl.Queue) error { return p.Launch("chain", q, r, b, term) },
		func(q *ccl.Queue, wait ccl.Events) (*ccl.Event, error) {
			return p.Enqueue("chain", q, r, wait, b, term)
		},
		func(old []int32) []int32 { return computeExpectedChain(old, term) },
	}, program)
}

func (m *stateMachine) Launch(t *rapid.T) {
	_, queue := pickWrapper[*ccl.Queue](t, m)
	b, target := pickWrapper[buffer](t, m)
	k, kernel := pickWrapper[*ccl.Kernel](t, m)
	r, term := ccl.Range(length), rapid.Int32Range(0, 2).Draw(t, "term")
	m.submit(t, queue, target, operation{
		func(q *ccl.Queue) error { return k.Launch(q, r, b, term) },
		func(q *ccl.Queue, wait ccl.Events) (*ccl.Event, error) { return k.Enqueue(q, r, wait, b, term) },
		func(old []int32) []int32 { return computeExpectedChain(old, term) },
	}, kernel)
}

// verifyContents compares the result of read, a blocking command, with the model.
func (m *stateMachine) verifyContents(t *rapid.T, read func(queue, source *wrapperModel) ([]int32, error)) {
	_, queue := pickWrapper[*ccl.Queue](t, m)
	_, source := pickWrapper[buffer](t, m)
	data := source.data
	if m.currentContext().blockedContents != nil || data.isMapped {
		t.Skip("the read would deadlock, or the buffer is mapped")
	}
	if areUsable(queue, source) {
		require.NoError(t, data.buildWaitList(t, queue).Wait())
	}
	actual, err := read(queue, source)
	if requireResult(t, err, queue, source) && data.expected != nil {
		require.Equal(t, data.expected, actual)
		data.queue, data.event = nil, nil
	}
}

func (m *stateMachine) Read(t *rapid.T) {
	m.verifyContents(t, func(queue, source *wrapperModel) ([]int32, error) {
		return source.refCounted.(buffer).ReadAll(queue.refCounted.(*ccl.Queue))
	})
}

func (m *stateMachine) Map(t *rapid.T) {
	m.verifyContents(t, func(queue, source *wrapperModel) ([]int32, error) {
		mapped, err := source.refCounted.(buffer).Map(queue.refCounted.(*ccl.Queue), ccl.MapRead)
		if err == nil {
			source.data.isMapped = true
			source.context.mappings = append(source.context.mappings, &mapping{mapped, source, queue})
		}
		return mapped.Data(), err
	})
}

func (m *stateMachine) Unmap(t *rapid.T) {
	w := m.currentContext()
	if len(w.mappings) == 0 || w.blockedContents != nil {
		t.Skip("no mapping exists, or Unmap would deadlock")
	}
	require.NoError(t, w.mappings[0].Unmap())
	w.mappings[0].buffer.data.isMapped = false
	w.mappings = w.mappings[1:]
}
