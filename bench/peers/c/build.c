// The workload of build.go.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "peer.h"

static int is_cold, with_struct;
static const char *text;
static cl_mem count; // NULL if the kernel is not launched

static void step(long op) {
	char head[64];
	snprintf(head, sizeof head, "#define SALT %ld\n#define STRUCT %d\n", is_cold * random(), with_struct);
	const char *parts[] = {head, text};
	cl_program program = CREATED(clCreateProgramWithSource(context, 2, parts, NULL, &status));
	CHECK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
	cl_kernel kernel = CREATED(clCreateKernel(program, "count", &status));
	if (count) {
		cl_uint one = 1;
		SET_ARG(kernel, 0, count);
		SET_ARG(kernel, 1, one);
		launch(queue, kernel, 1, 0, NULL);
		CHECK(clFinish(queue));
	}
	CHECK(clReleaseKernel(kernel));
	CHECK(clReleaseProgram(program));
	success_count++;
}

WORKLOAD(build) {
	srandom(time(NULL) + clock());
	is_cold = arg[0], with_struct = arg[1], text = source("build"), count = new_buffer(NULL, 1);
	return (trial){.step = step, .sum = sum_of(count)};
}

WORKLOAD(cold_build) {
	srandom(time(NULL) + clock());
	is_cold = 1, with_struct = arg[0], text = source("build"), count = NULL;
	return (trial){.step = step, .sum = get_success_count};
}
