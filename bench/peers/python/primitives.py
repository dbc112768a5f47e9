"""The workloads of primitives.go that PyOpenCL has."""

import numpy as np
import pyopencl.array as cla
from algorithms import build_sort_kernel, make_sort_trial, trial
from inputs import check_moments, make_bins, make_runs
from protocol import context, pattern, workload
from pyopencl.algorithm import partition, unique
from pyopencl.clrandom import PhiloxGenerator
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.scan import GenericScanKernel
from pyopencl.tools import ImmediateAllocator, MemoryPool


def upload(queue, data):
    return cla.to_device(queue, data, allocator=MemoryPool(ImmediateAllocator(queue)))


@workload
def primitive_sort_bins(queue, *problem):
    return make_sort_trial(queue, build_sort_kernel(32, "keys"), 32, upload(queue, make_bins(*problem)))


def prepare_fill(queue, length, fill, *moments):
    dst = cla.empty(queue, length, np.float32)
    return trial(queue, lambda: fill(dst, queue=queue), None)._replace(sum=lambda: check_moments(dst.get(), *moments))


@workload
def primitive_uniform(queue, length, *_):
    return prepare_fill(queue, length, PhiloxGenerator(context, seed=0).fill_uniform, 0.5, 1 / 3)


@workload
def primitive_normal(queue, length, *_):
    return prepare_fill(queue, length, PhiloxGenerator(context, seed=0).fill_normal, 0, 1)


@workload
def primitive_scan_by_key(queue, length, *rest):
    keys, values = upload(queue, make_runs(length, *rest)), upload(queue, pattern(length))
    dst = cla.empty_like(values)
    kernel = GenericScanKernel(
        context,
        np.uint32,
        "uint *keys, uint *values, uint *dst",
        "values[i]",
        "across_seg_boundary ? b : a + b",
        "0",
        "dst[i] = item;",
        is_segment_start_expr="i == 0 || keys[i] != keys[i - 1]",
    )
    return trial(queue, lambda: kernel(keys, values, dst, allocator=dst.allocator, queue=queue), lambda _: [dst.get()])


@workload
def primitive_unique(queue, *problem):
    src = upload(queue, make_runs(*problem))

    def operation():
        dst, count, _ = unique(src, queue=queue)
        return dst, int(count.get())

    return trial(queue, operation, lambda result: [result[0].get()[: result[1]]])


@workload
def primitive_partition(queue, length, *_):
    src = upload(queue, pattern(length))

    def operation():
        odd, even, count, _ = partition(src, "ary[i] & 1", queue=queue)
        return odd, even, int(count.get())

    def concatenate(odd, even, count):
        return np.concatenate([odd.get()[:count], even.get()[: length - count]])

    return trial(queue, operation, lambda result: [concatenate(*result)])


@workload
def primitive_gather(queue, length, *_):
    src, indexes = upload(queue, pattern(length)), upload(queue, make_bins(length, length, False))
    dst = cla.empty_like(src)
    return trial(queue, lambda: cla.take(src, indexes, out=dst, queue=queue), lambda _: [dst.get()])


@workload
def primitive_solver_steps(queue, length, step_count, _is_skewed):
    initial = upload(queue, pattern(length))
    x, r, d = (cla.empty_like(initial) for _ in range(3))
    parameters = "uint *dst, uint *a, uint *factor, uint *b"
    add, subtract = (ElementwiseKernel(context, parameters, f"dst[i] = a[i] {sign} factor[0] * b[i]") for sign in "+-")

    def operation():
        for _ in range(step_count):
            alpha = cla.dot(d, r)
            add(x, x, alpha, d)
            subtract(r, r, alpha, x)
            add(d, r, cla.dot(r, r), d)

    def reset():
        x[:] = r[:] = d[:] = initial

    return trial(queue, operation, lambda _: [x.get()])._replace(before=reset)
