// The workloads of launch.go.
#include <pthread.h>
#include <stdlib.h>

#include "peer.h"

enum { N = 1024, LOCAL = 256, MAX_THREADS = 16 };

static const cl_uint n_items = N;
static cl_program program;
static cl_kernel kernel;
static cl_mem in[2], out[2];

static void prepare(void) {
	const uint32_t *words = pattern(2 * N);
	program = new_program("launch", NULL);
	for (int i = 0; i < 2; i++) {
		in[i] = new_buffer(words + i * N, N);
		out[i] = new_buffer(NULL, N);
	}
}

// new_add5 returns the kernel with every argument set but d.
static cl_kernel new_add5(cl_mem c) {
	cl_kernel k = new_kernel(program, "add5");
	SET_ARG(k, 0, in[0]);
	SET_ARG(k, 1, in[1]);
	SET_ARG(k, 2, c);
	SET_ARG(k, 4, n_items);
	return k;
}

static int changes, with_event, with_finish;

static void step5(long op) {
	cl_uint d = op, odd = op & 1, n = N - odd;
	if (changes == 5) {
		SET_ARG(kernel, 0, in[odd]);
		SET_ARG(kernel, 1, in[!odd]);
		SET_ARG(kernel, 2, out[odd]);
		SET_ARG(kernel, 4, n);
	}
	if (changes || !op) SET_ARG(kernel, 3, d);
	cl_event event;
	launch(queue, kernel, N, LOCAL, with_event ? &event : NULL);
	if (with_event) CHECK(clReleaseEvent(event));
	if (with_finish) CHECK(clFinish(queue));
}

WORKLOAD(launch5) {
	changes = arg[0], with_event = arg[1], with_finish = arg[2];
	prepare();
	kernel = new_add5(out[0]);
	sum_of(out[0]);
	return (trial){.step = step5, .sum = sum_of(out[1])};
}

static void step12(long op) {
	cl_uint d = op;
	cl_int negative = -(op % 100);
	cl_float real = op % 10;
	cl_ulong wide = (cl_ulong)op << 32;
	cl_uchar narrow = op;
	SET_ARG(kernel, 6, d);
	SET_ARG(kernel, 7, negative);
	SET_ARG(kernel, 8, real);
	SET_ARG(kernel, 9, wide);
	SET_ARG(kernel, 10, narrow);
	launch(queue, kernel, N, LOCAL, NULL);
}

WORKLOAD(launch12) {
	prepare();
	kernel = new_kernel(program, "add12");
	for (int i = 0; i < 5; i++) SET_ARG(kernel, i, in[i & 1]);
	SET_ARG(kernel, 5, out[0]);
	SET_ARG(kernel, 11, n_items);
	return (trial){.step = step12, .sum = sum_of(out[0])};
}

static void step_struct(long op) {
	struct {
		cl_uint d, n;
		cl_float gain;
		cl_uint bias;
	} settings = {op, N, 2, 7};
	SET_ARG(kernel, 3, settings);
	launch(queue, kernel, N, LOCAL, NULL);
}

WORKLOAD(launch_struct) {
	prepare();
	kernel = new_kernel(program, "add_struct");
	SET_ARG(kernel, 0, in[0]);
	SET_ARG(kernel, 1, in[1]);
	SET_ARG(kernel, 2, out[0]);
	return (trial){.step = step_struct, .sum = sum_of(out[0])};
}

// To profile, a C program keeps the events, and reads their four timestamps once they are complete.
static cl_command_queue profiling;

static void run_profiled(long first, long n) {
	cl_event *events = malloc(n * sizeof *events);
	if (!events) die("no memory for %ld events", n);
	for (long i = 0; i < n; i++) {
		cl_uint d = first + i;
		SET_ARG(kernel, 3, d);
		launch(profiling, kernel, N, LOCAL, &events[i]);
	}
	CHECK(clFinish(profiling));
	for (long i = 0; i < n; i++) {
		cl_ulong times[4];
		for (int t = 0; t < 4; t++)
			CHECK(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_QUEUED + t, sizeof *times, &times[t], NULL));
		CHECK(clReleaseEvent(events[i]));
	}
	free(events);
}

WORKLOAD(launch_profiled) {
	prepare();
	kernel = new_add5(out[0]);
	profiling = new_queue(CL_QUEUE_PROFILING_ENABLE);
	return (trial){.run = run_profiled, .sum = sum_of(out[0])};
}

// Threads cannot share a cl_kernel, so each has its own.
static struct lane {
	pthread_t thread;
	cl_command_queue queue;
	cl_kernel kernel;
	long first, n;
} lanes[MAX_THREADS];
static int n_lanes;

static void *run_lane(void *pointer) {
	struct lane *lane = pointer;
	for (long op = lane->first; op < lane->first + lane->n; op++) {
		cl_uint d = op;
		SET_ARG(lane->kernel, 3, d);
		launch(lane->queue, lane->kernel, N, LOCAL, NULL);
	}
	CHECK(clFinish(lane->queue));
	return NULL;
}

static void run_lanes(long first, long n) {
	for (int i = 0; i < n_lanes; i++) {
		lanes[i].first = first, lanes[i].n = n;
		if (pthread_create(&lanes[i].thread, NULL, run_lane, &lanes[i])) die("cannot start a thread");
	}
	for (int i = 0; i < n_lanes; i++) pthread_join(lanes[i].thread, NULL);
}

WORKLOAD(launch_threads) {
	trial t = {.run = run_lanes};
	if ((n_lanes = arg[0]) > MAX_THREADS) die("too many threads");
	prepare();
	for (int i = 0; i < n_lanes; i++) {
		cl_mem c = new_buffer(NULL, N);
		lanes[i] = (struct lane){.queue = new_queue(0), .kernel = new_add5(c)};
		t.sum = sum_of(c);
	}
	return t;
}
