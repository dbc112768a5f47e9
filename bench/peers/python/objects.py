"""The workloads of objects.go. PyOpenCL releases an object when its last reference is dropped."""

import pyopencl as cl
from protocol import buffer, context, make_counting_trial, device, program, workload, zeros


def make_creation_trial(create):
    return make_counting_trial(lambda op: create().int_ptr != 0)


@workload
def create_buffer(queue, n):
    return make_creation_trial(lambda: cl.Buffer(context, cl.mem_flags.READ_WRITE, 4 * n))


@workload
def create_sub_buffer(queue):
    parent = buffer(zeros(2048))
    return make_creation_trial(lambda: parent.get_sub_region(4096, 4096))


@workload
def create_kernel(queue):
    prg = program("launch")
    return make_creation_trial(lambda: cl.Kernel(prg, "add5"))


@workload
def create_queue(queue):
    return make_creation_trial(lambda: cl.CommandQueue(context))


@workload
def create_context(queue):
    return make_creation_trial(lambda: cl.Context([device]))


@workload
def find_by_name(queue):
    name = device.name
    return make_counting_trial(lambda op: any(d.name == name for p in cl.get_platforms() for d in p.get_devices()))


@workload
def device_limits(queue):
    d = device
    return make_counting_trial(lambda op: d.max_compute_units > 0 and d.local_mem_size > 0 and d.max_work_group_size > 0)
