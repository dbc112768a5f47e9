"""The workload of worksizes.go."""

from protocol import Trial, buffer, kernel, pattern, program, sum_of, workload, zeros


@workload
def plain_range(queue, n):
    k, src, out = kernel(program("worksizes"), "sum", None, None), buffer(pattern(n)), buffer(zeros(n))
    return Trial(step=lambda op: k(queue, (n,), None, src, out), sum=sum_of(queue, out))
