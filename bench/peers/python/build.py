"""The workload of build.go."""

import random

import numpy as np
import pyopencl as cl
from protocol import Trial, buffer, context, make_counting_trial, source, sum_of, workload, zeros


def build_program(text, is_cold, with_struct):
    head = f"#define SALT {is_cold * random.getrandbits(31)}\n#define STRUCT {with_struct}\n"
    return cl.Program(context, head + text).build()


@workload
def build(queue, is_cold, with_struct):
    text, count = source("build"), buffer(zeros(1))

    def step(op):
        build_program(text, is_cold, with_struct).count(queue, (1,), None, count, np.uint32(1))
        queue.finish()

    return Trial(step=step, sum=sum_of(queue, count))


@workload
def cold_build(queue, with_struct):
    text = source("build")
    return make_counting_trial(lambda op: cl.Kernel(build_program(text, 1, with_struct), "count").num_args == 2)
