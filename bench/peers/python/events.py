"""The workloads of events.go."""

import threading

import pyopencl as cl
from launch import GLOBAL, LOCAL, N, new_add5, prepare
from protocol import Trial, context, make_counting_trial, sum_of, workload

COMPLETE = cl.command_execution_status.COMPLETE


def make_launch_trial(queue, step):
    """Returns the Trial of step(enqueue, op)."""
    prg, a, b, c = prepare()
    k = new_add5(prg)

    def enqueue(q, wait, op):
        return k(q, GLOBAL, LOCAL, a, b, c, op, N, wait_for=wait)

    return Trial(step=lambda op: step(enqueue, op), sum=sum_of(queue, c))


@workload
def finish_idle(queue):
    return make_counting_trial(lambda op: queue.finish() is None)


@workload
def marker(queue):
    return make_counting_trial(lambda op: cl.enqueue_marker(queue) is not None)


@workload
def wait(queue):
    return make_launch_trial(queue, lambda enqueue, op: enqueue(queue, None, op).wait())


@workload
def callback(queue):
    called = threading.Semaphore(0)

    def step(enqueue, op):
        event = enqueue(queue, None, op)
        event.set_callback(COMPLETE, lambda status: called.release())
        queue.flush()
        called.acquire()

    return make_launch_trial(queue, step)


@workload
def two_queues(queue):
    queues = cl.CommandQueue(context), cl.CommandQueue(context)

    def step(enqueue, op):
        last = []
        for i in range(16):
            last = [enqueue(queues[i & 1], last, 16 * op + i)]
            queues[i & 1].flush()
        last[0].wait()

    return make_launch_trial(queue, step)


@workload
def user_event(queue):
    def step(enqueue, op):
        dependency = cl.UserEvent(context)
        event = enqueue(queue, [dependency], op)
        dependency.set_status(COMPLETE)
        event.wait()

    return make_launch_trial(queue, step)
