"""The workloads of algorithms.go. Kernels are made once, and temporary memory comes from a pool."""

import functools

import numpy as np
import pyopencl.array as cla
from protocol import Trial, checksum, context, pattern, workload
from pyopencl.algorithm import RadixSort, copy_if
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import GenericScanKernel
from pyopencl.tools import ImmediateAllocator, MemoryPool

C_TYPES = {8: "uchar", 32: "uint", 64: "ulong"}


def dtype(bits):
    return np.dtype(f"uint{bits}")


def get_wide_type(bits):
    return dtype(max(bits, 32))  # PyOpenCL scans nothing smaller.


def elements(queue, n, bits):
    data = pattern((n * bits + 31) // 32).view(dtype(bits))[:n]
    return cla.to_device(queue, data, allocator=MemoryPool(ImmediateAllocator(queue)))


def upload_halves(queue, n):
    words, pool = pattern(2 * n), MemoryPool(ImmediateAllocator(queue))
    return [cla.to_device(queue, half, allocator=pool) for half in (words[:n], words[n:])]


def element_sum(data):
    if data.itemsize == 8:
        data = data + (data >> np.uint64(32))
    return checksum(data.astype(np.uint32, copy=False))


def trial(queue, operation, arrays):
    """Times an operation until it is done. arrays turns its result into those on the host."""
    result = None

    def step(_op):
        nonlocal result
        result = None  # Its memory goes back to the pool first.
        result = operation()
        queue.finish()

    return Trial(step=step, sum=lambda: sum(map(element_sum, arrays(result))))


@functools.cache
def build_reduce_kernel(bits):
    return ReductionKernel(context, dtype(bits), "0", "a + b", "x[i]", f"const {C_TYPES[bits]} *x")


@functools.cache
def build_scan_kernel(bits):
    arguments = f"{C_TYPES[bits]} *src, {C_TYPES[bits]} *dst"
    return GenericScanKernel(context, get_wide_type(bits), arguments, "src[i]", "a + b", "0", "dst[i] = item;")


@functools.cache
def build_sort_kernel(bits, *names):
    arguments = ", ".join(f"{C_TYPES[bits]} *{name}" for name in names)
    return RadixSort(context, arguments, "keys[i]", list(names), key_dtype=get_wide_type(bits))


@workload
def algorithm_reduce(queue, n, bits):
    src, kernel = elements(queue, n, bits), build_reduce_kernel(bits)
    return trial(queue, lambda: kernel(src, queue=queue).get(), lambda total: [total.reshape(1)])


@workload
def algorithm_scan(queue, n, bits):
    src, kernel = elements(queue, n, bits), build_scan_kernel(bits)
    dst = cla.empty_like(src)
    return trial(queue, lambda: kernel(src, dst, allocator=src.allocator, queue=queue), lambda _: [dst.get()])


@workload
def algorithm_filter(queue, n, bits):
    src = elements(queue, n, bits)

    def operation():
        dst, kept, _ = copy_if(src, "ary[i] & 1", queue=queue)
        return dst, int(kept.get())

    return trial(queue, operation, lambda result: [result[0].get()[: result[1]]])


def make_sort_trial(queue, kernel, bits, *arrays):
    def operation():
        return kernel(*arrays, key_bits=bits, queue=queue, allocator=arrays[0].allocator)[0]

    return trial(queue, operation, lambda result: [array.get() for array in result])


@workload
def algorithm_sort(queue, n, bits):
    return make_sort_trial(queue, build_sort_kernel(bits, "keys"), bits, elements(queue, n, bits))


@workload
def algorithm_sort_by_key(queue, n, bits):
    return make_sort_trial(queue, build_sort_kernel(bits, "keys", "payload"), bits, *upload_halves(queue, n))


@workload
def algorithm_map(queue, n, _bits):
    a, b = upload_halves(queue, n)
    dst = cla.empty_like(a)
    kernel = ElementwiseKernel(context, "uint *dst, uint *a, uint *b", "dst[i] = a[i] * b[i] + 7")
    return trial(queue, lambda: kernel(dst, a, b, queue=queue), lambda _: [dst.get()])
