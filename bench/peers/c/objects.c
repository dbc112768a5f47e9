// The workloads of objects.go and tracking.go.
#include <stdlib.h>

#include "peer.h"

#define COUNTING(function) ((trial){.step = function, .sum = get_success_count})

static size_t n;
static cl_mem parent;
static cl_program program;

static void step_buffer(long op) {
	CHECK(clReleaseMemObject(CREATED(clCreateBuffer(context, CL_MEM_READ_WRITE, 4 * n, NULL, &status))));
	success_count++;
}

WORKLOAD(create_buffer) {
	n = arg[0];
	return COUNTING(step_buffer);
}

static cl_mem *others;
static long live;

static void release_others(void) {
	while (live > 0) CHECK(clReleaseMemObject(others[--live]));
	free(others);
}

WORKLOAD(create_buffer_among) {
	if (!(others = calloc(arg[1] + 1, sizeof *others))) die("out of memory");
	while (live < arg[1]) others[live++] = CREATED(clCreateBuffer(context, CL_MEM_READ_WRITE, 4, NULL, &status));
	set_end_callback(release_others);
	return workload_create_buffer(arg);
}

static void step_sub_buffer(long op) {
	cl_buffer_region half = {4096, 4096};
	CHECK(clReleaseMemObject(CREATED(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, &status))));
	success_count++;
}

WORKLOAD(create_sub_buffer) {
	parent = new_buffer(NULL, 2048);
	return COUNTING(step_sub_buffer);
}

static void step_kernel(long op) {
	CHECK(clReleaseKernel(CREATED(clCreateKernel(program, "add5", &status))));
	success_count++;
}

WORKLOAD(create_kernel) {
	program = new_program("launch", NULL);
	return COUNTING(step_kernel);
}

static void step_queue(long op) {
	CHECK(clReleaseCommandQueue(CREATED(clCreateCommandQueue(context, device, 0, &status))));
	success_count++;
}

WORKLOAD(create_queue) { return COUNTING(step_queue); }

static void step_context(long op) {
	CHECK(clReleaseContext(CREATED(clCreateContext(NULL, 1, &device, NULL, NULL, &status))));
	success_count++;
}

WORKLOAD(create_context) { return COUNTING(step_context); }

static void step_find(long op) {
	find_device(names[0], names[1]);
	success_count++;
}

WORKLOAD(find_by_name) { return COUNTING(step_find); }

static void step_limits(long op) {
	cl_uint units;
	cl_ulong local;
	size_t group;
	CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
	CHECK(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local, &local, NULL));
	CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group, &group, NULL));
	success_count += units && local && group;
}

WORKLOAD(device_limits) { return COUNTING(step_limits); }
