// The workloads of memory.go.
#include "peer.h"

static size_t n;
static cl_mem src, dst;
static cl_kernel kernel;

static void step_fill(long op) {
	cl_uint value = op + 1;
	CHECK(clEnqueueFillBuffer(queue, dst, &value, sizeof value, 0, 4 * n, 0, NULL, NULL));
}

WORKLOAD(fill) {
	dst = new_buffer(NULL, n = arg[0]);
	return (trial){.step = step_fill, .sum = sum_of(dst)};
}

static void step_fill_triples(long op) {
	cl_uint first = op + 1;
	SET_ARG(kernel, 1, first);
	launch(queue, kernel, n, 0, NULL);
}

WORKLOAD(fill_triples) {
	dst = new_buffer(NULL, 3 * (n = arg[0]));
	kernel = new_kernel(new_program("memory", NULL), "fill_triples");
	SET_ARG(kernel, 0, dst);
	return (trial){.step = step_fill_triples, .sum = sum_of(dst)};
}

static void step_copy(long op) { CHECK(clEnqueueCopyBuffer(queue, src, dst, 0, 0, 4 * n, 0, NULL, NULL)); }

WORKLOAD(copy) {
	n = arg[0];
	src = new_buffer(pattern(n), n), dst = new_buffer(NULL, n);
	return (trial){.step = step_copy, .sum = sum_of(dst)};
}

static void step_map(long op) {
	uint32_t *words = CREATED(clEnqueueMapBuffer(queue, dst, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 4 * n, 0, NULL, NULL, &status));
	words[n - 1]++;
	CHECK(clEnqueueUnmapMemObject(queue, dst, words, 0, NULL, NULL));
	CHECK(clFinish(queue)); // as Unmap, which returns when the device has the data
}

WORKLOAD(map) {
	n = arg[0];
	dst = new_buffer(pattern(n), n);
	return (trial){.step = step_map, .sum = sum_of(dst)};
}
