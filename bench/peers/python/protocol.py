"""The device, the test data and the line protocol to the suite: see protocol/protocol.h."""

import collections
import gc
import pathlib
import sys
import time

import numpy as np
import pyopencl as cl

# The fields are those of the C peers' trial.
Trial = collections.namedtuple("Trial", "sum step run before", defaults=[None] * 3)

WORKLOADS = {}
device = context = None


def workload(function):
    """Defines a workload: it takes a queue and the request's numbers, and returns a Trial or None."""
    WORKLOADS[function.__name__] = function
    return function


def open_device(platform_name, device_name):
    global device, context
    device = next(
        d
        for p in cl.get_platforms()
        if p.name.strip() == platform_name
        for d in p.get_devices()
        if d.name.strip() == device_name
    )
    context = cl.Context([device])


def zeros(n):
    return np.full(n, 0, np.uint32)  # Unlike np.zeros, this touches every page.


def pattern(n):
    x = np.arange(1, n + 1, dtype=np.uint32)
    x *= np.uint32(2654435761)
    x ^= x >> np.uint32(15)
    x *= np.uint32(2246822519)
    return x


def checksum(array):
    words = array.reshape(-1).view(np.uint32)
    return int(np.dot(words, np.arange(1, 2 * words.size, 2, dtype=np.uint32)))


def source(name):
    return pathlib.Path("cl", name + ".cl").read_text()


def program(name, options=()):
    return cl.Program(context, source(name)).build(list(options))


def kernel(prg, name, *scalars):
    """Returns a kernel that knows its scalars' types, which is PyOpenCL's fast way to launch."""
    k = cl.Kernel(prg, name)
    k.set_scalar_arg_dtypes(scalars)
    return k


def buffer(words):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=words)


def sum_of(queue, *buffers):
    """Returns a Trial's sum: the checksums of the buffers, added up."""

    def one(b):
        words = np.empty(b.size // 4, np.uint32)
        cl.enqueue_copy(queue, words, b)
        return checksum(words)

    return lambda: sum(map(one, buffers))


def make_counting_trial(operation):
    """Returns the Trial of a workload with no other result than what its operations count."""
    tally = 0

    def run(first, n):
        nonlocal tally
        for op in range(first, first + n):
            tally += operation(op)

    return Trial(run=run, sum=lambda: tally)


def timed(trial, queue, first, n):
    step = trial.step
    start = time.perf_counter_ns()
    if step:
        for op in range(first, first + n):
            step(op)
    else:
        trial.run(first, n)
    queue.finish()
    return time.perf_counter_ns() - start


def run(trial, queue, first, n):
    if not trial.before:
        return timed(trial, queue, first, n)
    elapsed = 0
    for op in range(first, first + n):
        trial.before()
        queue.finish()
        elapsed += timed(trial, queue, op, 1)
    return elapsed


def serve(create_queue=lambda: cl.CommandQueue(context)):
    trial = queue = None
    ops = 0
    for line in sys.stdin:
        request, *words = line.split()
        answer = 0
        if request == "begin":
            queue, ops = create_queue(), 0
            trial = WORKLOADS[words[0]](queue, *map(int, words[1:]))
            queue.finish()
            answer = 0 if trial else "unsupported"
        elif request == "run":
            answer = run(trial, queue, ops, int(words[0]))
            ops += int(words[0])
        elif request == "sum":
            answer = int(trial.sum()) % 2**32
        elif request == "end":
            trial = queue = None
            gc.collect()
        else:
            sys.exit("unknown request: " + line)
        print(answer, flush=True)
