// The workload of pool.go, without a pool.
#include "peer.h"

static size_t least, most;
static cl_kernel kernel;

static void step_temporaries(long op) {
	size_t n = least + (uint32_t)op * 2654435761u % (most - least + 1);
	cl_mem temporary = CREATED(clCreateBuffer(context, 0, 4 * n, NULL, &status));
	SET_ARG(kernel, 0, temporary);
	launch(queue, kernel, 1, 0, NULL);
	CHECK(clReleaseMemObject(temporary));
}

WORKLOAD(temporaries) {
	least = arg[0], most = arg[1];
	cl_mem count = new_buffer(NULL, 1);
	kernel = new_kernel(new_program("pool", NULL), "count_through");
	SET_ARG(kernel, 1, count);
	return (trial){.step = step_temporaries, .sum = sum_of(count)};
}
