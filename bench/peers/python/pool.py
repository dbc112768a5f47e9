"""The workload of pool.go."""

from protocol import Trial, buffer, kernel, program, sum_of, workload, zeros
from pyopencl import tools


@workload
def temporaries(queue, least, most):
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    k, count = kernel(program("pool"), "count_through", None, None), buffer(zeros(1))

    def step(op):
        temporary = pool.allocate(4 * (least + op * 2654435761 % 2**32 % (most - least + 1)))
        k(queue, (1,), None, temporary, count)
        temporary.release()

    return Trial(step=step, sum=sum_of(queue, count))
