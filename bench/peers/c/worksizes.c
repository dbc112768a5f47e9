// The workload of worksizes.go.
#include "peer.h"

static size_t n;
static cl_kernel kernel;

static void step(long op) { launch(queue, kernel, n, 0, NULL); }

WORKLOAD(plain_range) {
	n = arg[0];
	cl_mem in = new_buffer(pattern(n), n), out = new_buffer(NULL, n);
	kernel = new_kernel(new_program("worksizes", NULL), "sum");
	SET_ARG(kernel, 0, in);
	SET_ARG(kernel, 1, out);
	return (trial){.step = step, .sum = sum_of(out)};
}
