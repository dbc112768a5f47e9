package main

import (
	"context"

	"github.com/goccl/goccl/ccl"
)

func init() {
	register(group{name: "events", order: 41, peers: defaultPeers, cases: []benchCase{
		{name: "Finish an idle queue", workload: "finish_idle", expected: expectOperationCount, setup: func(s *session) trial {
			return newCountingTrial(func(int) (bool, error) { return true, s.q.Finish() })
		}},
		{name: "EnqueueMarker", workload: "marker", expected: expectOperationCount, alternatives: newBareAlternative(setUpBareMarker), setup: func(s *session) trial {
			return newCountingTrial(func(int) (bool, error) {
				e, err := s.q.EnqueueMarker()
				return e != nil, err
			})
		}},
		newWaitCase("Enqueue and Wait", "wait", (*ccl.Event).Wait),
		newWaitCase("Enqueue and WaitContext (peers: a callback)", "callback", func(e *ccl.Event) error {
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			return e.WaitContext(ctx)
		}),
		newWaitCase("Enqueue and <-Done (peers: a callback)", "callback", func(e *ccl.Event) error {
			<-e.Done()
			return nil
		}),
		newEventCase("16 Enqueues on two queues in turn, and Wait", "two_queues", 16, newTwoQueueStep),
		newEventCase("Enqueue behind a user event, Complete, Wait", "user_event", 1, newUserEventStep),
	}})
}

// An enqueuer enqueues operation op of expectAdd5.
type enqueuer func(q *ccl.Queue, wait ccl.Events, op int) (*ccl.Event, error)

// newEventCase is a case whose every step enqueues a number of launches.
func newEventCase(name, workload string, launches int, steps func(*session, enqueuer) func(op int) error) benchCase {
	expected := func(ops int) uint32 { return expectAdd5(launches * ops) }
	return benchCase{name: name, workload: workload, expected: expected, setup: func(s *session) trial {
		d := newLaunchData(s)
		k := must(d.prg.Kernel("add5"))
		return trial{sum: s.newChecksumFunc(d.c), step: steps(s, func(q *ccl.Queue, wait ccl.Events, op int) (*ccl.Event, error) {
			return k.Enqueue(q, launchRange, wait, d.a, d.b, d.c, op, launchItems)
		})}
	}}
}

func newWaitCase(name, workload string, wait func(*ccl.Event) error) benchCase {
	return newEventCase(name, workload, 1, func(s *session, enqueue enqueuer) func(int) error {
		return func(op int) error {
			e, err := enqueue(s.q, nil, op)
			if err != nil {
				return err
			}
			return wait(e)
		}
	})
}

// newTwoQueueStep has each launch wait for the last, which is on the other queue.
func newTwoQueueStep(s *session, enqueue enqueuer) func(int) error {
	queues := [2]*ccl.Queue{destroyAtEnd(s, must(ccl.NewQueue(s.ctx))), destroyAtEnd(s, must(ccl.NewQueue(s.ctx)))}
	return func(op int) (err error) {
		var last *ccl.Event
		for i := range 16 {
			if last, err = enqueue(queues[i&1], ccl.Events{last}, 16*op+i); err != nil {
				return err
			}
		}
		return last.Wait()
	}
}

func newUserEventStep(s *session, enqueue enqueuer) func(int) error {
	return func(op int) error {
		userEvent, err := ccl.NewUserEvent(s.ctx)
		if err != nil {
			return err
		}
		defer userEvent.Destroy()
		e, err := enqueue(s.q, ccl.Events{userEvent.Event()}, op)
		if err != nil {
			return err
		}
		if err := userEvent.Complete(); err != nil {
			return err
		}
		return e.Wait()
	}
}
