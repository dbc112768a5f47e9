"""The workloads of launch.go. PyOpenCL makes an event for every launch, even if it is unused."""

import threading

import numpy as np
import pyopencl as cl
from protocol import Trial, buffer, context, kernel, pattern, program, sum_of, workload, zeros

N = 1024
GLOBAL, LOCAL = (N,), (256,)


def prepare():
    words = pattern(2 * N)
    return program("launch"), buffer(words[:N]), buffer(words[N:]), buffer(zeros(N))


def new_add5(prg):
    return kernel(prg, "add5", None, None, None, np.uint32, np.uint32)


@workload
def launch5(queue, changes, _with_event, with_finish):
    prg, a, b, c = prepare()
    c2 = buffer(zeros(N))
    k = new_add5(prg)

    def step(op):
        if changes == 5 and op & 1:
            k(queue, GLOBAL, LOCAL, b, a, c2, op, N - 1)
        else:
            k(queue, GLOBAL, LOCAL, a, b, c, op if changes else 0, N)
        if with_finish:
            queue.finish()

    return Trial(step=step, sum=sum_of(queue, c, c2))


@workload
def launch12(queue):
    prg, a, b, c = prepare()
    scalars = np.uint32, np.int32, np.float32, np.uint64, np.uint8, np.uint32
    k = kernel(prg, "add12", *[None] * 6, *scalars)

    def step(op):
        k(queue, GLOBAL, LOCAL, a, b, a, b, a, c, op, -(op % 100), op % 10, op << 32, op & 255, N)

    return Trial(step=step, sum=sum_of(queue, c))


@workload
def launch_struct(queue):
    prg, a, b, c = prepare()
    k = cl.Kernel(prg, "add_struct")
    fields = [("d", np.uint32), ("n", np.uint32), ("gain", np.float32), ("bias", np.uint32)]
    settings = np.array((0, N, 2, 7), fields)

    def step(op):
        settings["d"] = op
        k(queue, GLOBAL, LOCAL, a, b, c, settings)

    return Trial(step=step, sum=sum_of(queue, c))


@workload
def launch_profiled(queue):
    prg, a, b, c = prepare()
    k = new_add5(prg)
    profiling = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)

    def run(first, n):
        events = [k(profiling, GLOBAL, LOCAL, a, b, c, op, N) for op in range(first, first + n)]
        profiling.finish()
        return [(p.queued, p.submit, p.start, p.end) for p in (e.profile for e in events)]

    return Trial(run=run, sum=sum_of(queue, c))


@workload
def launch_threads(queue, n_lanes):
    prg, a, b, _ = prepare()
    outs = [buffer(zeros(N)) for _ in range(n_lanes)]
    lanes = [(cl.CommandQueue(context), new_add5(prg), c) for c in outs]

    def run_lane(q, k, c, first, n):
        for op in range(first, first + n):
            k(q, GLOBAL, LOCAL, a, b, c, op, N)
        q.finish()

    def run(first, n):
        threads = [threading.Thread(target=run_lane, args=(*lane, first, n)) for lane in lanes]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    return Trial(run=run, sum=sum_of(queue, *outs))
