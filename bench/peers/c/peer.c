// Finds the device, and keeps track of what a workload has made.
#include "peer.h"

#include <stdlib.h>
#include <string.h>

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;
uint32_t success_count;
const char *names[2];

enum { MAX_KEPT = 64 };

#define KEEP(list, object)                                            \
	({                                                            \
		if (n_##list == MAX_KEPT) die("too many " #list);     \
		list[n_##list++] = (object);                          \
	})

static cl_command_queue queues[MAX_KEPT];
static cl_mem mems[MAX_KEPT], summed[MAX_KEPT];
static cl_program programs[MAX_KEPT];
static cl_kernel kernels[MAX_KEPT];
static int n_queues, n_mems, n_summed, n_programs, n_kernels;
static void (*end_callback)(void);

// Drivers pad some names with spaces, which the suite's names do not have.
static int is_same_name(const char *padded, const char *name) {
	padded += strspn(padded, " ");
	size_t n = strlen(name);
	return !strncmp(padded, name, n) && padded[n + strspn(padded + n, " ")] == '\0';
}

void find_device(const char *platform_name, const char *device_name) {
	cl_platform_id platforms[32];
	cl_device_id devices[64];
	cl_uint n_platforms, n_devices;
	char name[512];
	CHECK(clGetPlatformIDs(32, platforms, &n_platforms));
	for (cl_uint p = 0; p < n_platforms && p < 32; p++) {
		platform = platforms[p];
		CHECK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
		if (!is_same_name(name, platform_name)) continue;
		if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 64, devices, &n_devices) != CL_SUCCESS) continue;
		for (cl_uint d = 0; d < n_devices && d < 64; d++) {
			device = devices[d];
			CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
			if (is_same_name(name, device_name)) return;
		}
	}
	die("%s has no device called %s", platform_name, device_name);
}

void peer_open(const char *platform_name, const char *device_name) {
	find_device(names[0] = platform_name, names[1] = device_name);
	context = CREATED(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
	queue = new_queue(0);
}

void peer_finish(void) { CHECK(clFinish(queue)); }

void peer_end(void) {
	if (end_callback) end_callback();
	peer_finish();
	while (n_kernels) CHECK(clReleaseKernel(kernels[--n_kernels]));
	while (n_programs) CHECK(clReleaseProgram(programs[--n_programs]));
	while (n_mems) CHECK(clReleaseMemObject(mems[--n_mems]));
	while (n_queues) CHECK(clReleaseCommandQueue(queues[--n_queues]));
	end_callback = NULL;
	n_summed = success_count = 0;
	queue = new_queue(0);
}

void set_end_callback(void (*function)(void)) { end_callback = function; }

cl_command_queue new_queue(cl_command_queue_properties properties) {
	return KEEP(queues, CREATED(clCreateCommandQueue(context, device, properties, &status)));
}

cl_mem release_at_end(cl_mem mem) { return KEEP(mems, mem); }

cl_mem new_buffer(const uint32_t *words, size_t n) {
	void *data = (void *)(words ? words : zeros(n));
	return release_at_end(CREATED(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, n * sizeof *words, data, &status)));
}

cl_program new_program(const char *name, const char *options) {
	const char *text = source(name);
	cl_program program = CREATED(clCreateProgramWithSource(context, 1, &text, NULL, &status));
	CHECK(clBuildProgram(program, 1, &device, options, NULL, NULL));
	return KEEP(programs, program);
}

cl_kernel new_kernel(cl_program program, const char *name) {
	return KEEP(kernels, CREATED(clCreateKernel(program, name, &status)));
}

uint32_t buffer_sum(cl_mem buffer) {
	size_t bytes;
	CHECK(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL));
	uint32_t *words = zeros(bytes / sizeof *words);
	CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, words, 0, NULL, NULL));
	return checksum(words, bytes / sizeof *words);
}

static uint32_t sum_summed(void) {
	uint32_t sum = 0;
	for (int i = 0; i < n_summed; i++) sum += buffer_sum(summed[i]);
	return sum;
}

uint32_t (*sum_of(cl_mem buffer))(void) {
	KEEP(summed, buffer);
	return sum_summed;
}

uint32_t get_success_count(void) { return success_count; }
