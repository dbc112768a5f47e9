// The workloads of events.go.
#include <semaphore.h>

#include "peer.h"

enum { N = 1024, LOCAL = 256 };

static cl_kernel kernel;

// make_launch_trial returns the trial of a step that calls enqueue.
static trial make_launch_trial(void (*step)(long op)) {
	const uint32_t *words = pattern(2 * N);
	cl_mem a = new_buffer(words, N), b = new_buffer(words + N, N), c = new_buffer(NULL, N);
	cl_uint n = N;
	kernel = new_kernel(new_program("launch", NULL), "add5");
	SET_ARG(kernel, 0, a);
	SET_ARG(kernel, 1, b);
	SET_ARG(kernel, 2, c);
	SET_ARG(kernel, 4, n);
	return (trial){.step = step, .sum = sum_of(c)};
}

static cl_event enqueue(cl_command_queue q, cl_event after, cl_uint d) {
	size_t global = N, local = LOCAL;
	cl_event event;
	SET_ARG(kernel, 3, d);
	CHECK(clEnqueueNDRangeKernel(q, kernel, 1, NULL, &global, &local, after != NULL, after ? &after : NULL, &event));
	return event;
}

static void step_finish(long op) {
	CHECK(clFinish(queue));
	success_count++;
}

WORKLOAD(finish_idle) { return (trial){.step = step_finish, .sum = get_success_count}; }

static void step_marker(long op) {
	cl_event event;
	CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
	CHECK(clReleaseEvent(event));
	success_count++;
}

WORKLOAD(marker) { return (trial){.step = step_marker, .sum = get_success_count}; }

static void step_wait(long op) { wait_and_release(enqueue(queue, NULL, op)); }

WORKLOAD(wait) { return make_launch_trial(step_wait); }

static sem_t called;

static void CL_CALLBACK on_complete(cl_event event, cl_int status, void *unused) { sem_post(&called); }

static void step_callback(long op) {
	cl_event event = enqueue(queue, NULL, op);
	CHECK(clSetEventCallback(event, CL_COMPLETE, on_complete, NULL));
	CHECK(clFlush(queue));
	while (sem_wait(&called)) continue;
	CHECK(clReleaseEvent(event));
}

WORKLOAD(callback) {
	sem_init(&called, 0, 0);
	return make_launch_trial(step_callback);
}

static cl_command_queue queues[2];

// A queue must be flushed before another waits for one of its events.
static void step_two_queues(long op) {
	cl_event last = NULL;
	for (int i = 0; i < 16; i++) {
		cl_event next = enqueue(queues[i & 1], last, 16 * op + i);
		CHECK(clFlush(queues[i & 1]));
		if (last) CHECK(clReleaseEvent(last));
		last = next;
	}
	wait_and_release(last);
}

WORKLOAD(two_queues) {
	queues[0] = new_queue(0), queues[1] = new_queue(0);
	return make_launch_trial(step_two_queues);
}

static void step_user_event(long op) {
	cl_event dependency = CREATED(clCreateUserEvent(context, &status)), event = enqueue(queue, dependency, op);
	CHECK(clSetUserEventStatus(dependency, CL_COMPLETE));
	wait_and_release(event);
	CHECK(clReleaseEvent(dependency));
}

WORKLOAD(user_event) { return make_launch_trial(step_user_event); }
