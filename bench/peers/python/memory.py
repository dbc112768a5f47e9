"""The workloads of memory.go."""

import numpy as np
import pyopencl as cl
from protocol import Trial, buffer, kernel, pattern, program, sum_of, workload, zeros


@workload
def fill(queue, n):
    b = buffer(zeros(n))
    return Trial(step=lambda op: cl.enqueue_fill_buffer(queue, b, np.uint32(op + 1), 0, 4 * n), sum=sum_of(queue, b))


@workload
def fill_triples(queue, n):
    b = buffer(zeros(3 * n))
    k = kernel(program("memory"), "fill_triples", None, np.uint32)
    return Trial(step=lambda op: k(queue, (n,), None, b, op + 1), sum=sum_of(queue, b))


@workload
def copy(queue, n):
    src, dst = buffer(pattern(n)), buffer(zeros(n))
    return Trial(step=lambda op: cl.enqueue_copy(queue, dst, src, byte_count=4 * n), sum=sum_of(queue, dst))


@workload
def map(queue, n):
    b = buffer(pattern(n))

    def step(op):
        words, _ = cl.enqueue_map_buffer(queue, b, cl.map_flags.READ | cl.map_flags.WRITE, 0, n, np.uint32)
        words[-1] = (int(words[-1]) + 1) % 2**32
        words.base.release(queue).wait()

    return Trial(step=step, sum=sum_of(queue, b))
