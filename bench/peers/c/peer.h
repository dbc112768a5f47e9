// The plain C peer: the OpenCL API used directly, as a careful programmer would. Every status is
// checked, and an argument that does not change is set once.
#ifndef PEER_H
#define PEER_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "protocol.h"

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue; // a fresh one for each workload

// find_device sets platform and device, or dies. names are those that the suite asked for.
void find_device(const char *platform_name, const char *device_name);
extern const char *names[2];

// CHECK takes a call that returns a status; MADE, one that writes it to `status`.
#define CHECK(call)                                                                   \
	do {                                                                          \
		cl_int status_ = (call);                                              \
		if (status_ != CL_SUCCESS) die("%s:%d: status %d", __FILE__, __LINE__, status_); \
	} while (0)
#define CREATED(call)                          \
	({                                  \
		cl_int status;              \
		__auto_type made_ = (call); \
		CHECK(status);              \
		made_;                      \
	})

#define SET_ARG(kernel, index, value) CHECK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

// What these return is released when the workload ends.
cl_command_queue new_queue(cl_command_queue_properties properties);
cl_mem new_buffer(const uint32_t *words, size_t n); // NULL words: zeros
cl_mem release_at_end(cl_mem mem);
cl_program new_program(const char *name, const char *options); // builds cl/name.cl
cl_kernel new_kernel(cl_program program, const char *name);

// set_end_callback has the function called when the workload ends, before anything is released.
void set_end_callback(void (*function)(void));

// launch enqueues a kernel in one dimension. With a local size of 0 the driver chooses.
static inline void launch(cl_command_queue q, cl_kernel kernel, size_t global, size_t local, cl_event *event) {
	CHECK(clEnqueueNDRangeKernel(q, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, event));
}

static inline void wait_and_release(cl_event event) {
	CHECK(clWaitForEvents(1, &event));
	CHECK(clReleaseEvent(event));
}

uint32_t buffer_sum(cl_mem buffer); // the checksum of a whole buffer

// sum_of makes a trial's sum, which adds up the checksums of the buffers of all its calls.
uint32_t (*sum_of(cl_mem buffer))(void);

// A workload with no other result counts its operations in success_count, and has get_success_count for its sum.
extern uint32_t success_count;
uint32_t get_success_count(void);

#endif
