// The workloads of transfer.go.
#include <pthread.h>
#include <string.h>

#include "peer.h"

enum { MAX_LANES = 8 };

// A lane is a queue with a buffer of n words, and the host's side of it.
static struct lane {
	cl_command_queue queue;
	cl_mem buffer;
	uint32_t *words;
} lanes[MAX_LANES];
static size_t n, n_lanes, n_summed;
static uint32_t *summed;

static struct {
	cl_mem mem;
	void *address;
} maps[2];
static int n_maps;

static void unmap_all(void) {
	for (int i = 0; i < n_maps; i++) CHECK(clEnqueueUnmapMemObject(queue, maps[i].mem, maps[i].address, 0, NULL, NULL));
	n_maps = 0;
}

// host_words returns words, or a pinned copy of them.
static uint32_t *host_words(uint32_t *words, size_t count, int pinned) {
	if (!pinned) return words;
	cl_mem mem = release_at_end(CREATED(clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 4 * count, NULL, &status)));
	void *address = CREATED(clEnqueueMapBuffer(queue, mem, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 4 * count, 0, NULL, NULL, &status));
	maps[n_maps].mem = mem, maps[n_maps++].address = address;
	set_end_callback(unmap_all);
	return memcpy(address, words, 4 * count);
}

static uint32_t sum_host(void) { return checksum(summed, n_summed); }

static void write_lane(struct lane *l, long op) {
	l->words[n - 1] = op + 1;
	CHECK(clEnqueueWriteBuffer(l->queue, l->buffer, CL_TRUE, 0, 4 * n, l->words, 0, NULL, NULL));
}

static void step_write(long op) { write_lane(lanes, op); }

static void step_enqueue_write(long op) {
	cl_event event;
	lanes[0].words[n - 1] = op + 1;
	CHECK(clEnqueueWriteBuffer(queue, lanes[0].buffer, CL_FALSE, 0, 4 * n, lanes[0].words, 0, NULL, &event));
	wait_and_release(event);
}

static trial prepare_write(const long *arg, void (*step)(long op)) {
	n = arg[0];
	lanes[0] = (struct lane){queue, new_buffer(NULL, n), host_words(pattern(n), n, arg[1])};
	return (trial){.step = step, .sum = sum_of(lanes[0].buffer)};
}

WORKLOAD(write) { return prepare_write(arg, step_write); }
WORKLOAD(enqueue_write) { return prepare_write(arg, step_enqueue_write); }

static void step_read(long op) {
	summed[n - 1] = 0;
	CHECK(clEnqueueReadBuffer(queue, lanes[0].buffer, CL_TRUE, 0, 4 * n, summed, 0, NULL, NULL));
}

static void step_enqueue_read(long op) {
	cl_event event;
	summed[n - 1] = 0;
	CHECK(clEnqueueReadBuffer(queue, lanes[0].buffer, CL_FALSE, 0, 4 * n, summed, 0, NULL, &event));
	wait_and_release(event);
}

static trial prepare_read(const long *arg, void (*step)(long op)) {
	n = n_summed = arg[0];
	lanes[0].buffer = new_buffer(pattern(n), n);
	summed = host_words(zeros(n), n, arg[1]);
	return (trial){.step = step, .sum = sum_host};
}

WORKLOAD(read) { return prepare_read(arg, step_read); }
WORKLOAD(enqueue_read) { return prepare_read(arg, step_enqueue_read); }

static void step_buffer_from(long op) {
	uint32_t *words = lanes[0].words, last;
	words[n - 1] = op + 1;
	cl_mem buffer = CREATED(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4 * n, words, &status));
	CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4 * (n - 1), 4, &last, 0, NULL, NULL));
	CHECK(clReleaseMemObject(buffer));
	success_count += last == words[n - 1];
}

WORKLOAD(buffer_from) {
	lanes[0].words = pattern(n = arg[0]);
	return (trial){.step = step_buffer_from, .sum = get_success_count};
}

static long first_op, end_op;

static void *write_all(void *lane) {
	for (long op = first_op; op < end_op; op++) write_lane(lane, op);
	return NULL;
}

static void run_write_together(long first, long ops) {
	pthread_t threads[MAX_LANES];
	first_op = first, end_op = first + ops;
	for (size_t i = 0; i < n_lanes; i++)
		if (pthread_create(&threads[i], NULL, write_all, &lanes[i])) die("no thread");
	for (size_t i = 0; i < n_lanes; i++) pthread_join(threads[i], NULL);
}

WORKLOAD(write_together) {
	trial t = {.run = run_write_together};
	n = arg[0], n_lanes = arg[1];
	for (size_t i = 0; i < n_lanes; i++) {
		lanes[i] = (struct lane){new_queue(0), new_buffer(NULL, n), pattern(n)};
		t.sum = sum_of(lanes[i].buffer);
	}
	return t;
}

static cl_kernel churn;
static uint32_t *streamed;

static void step_stream(long op) {
	for (size_t at = 0; at < n_summed; at += n) {
		struct lane *l = &lanes[at / n % n_lanes];
		CHECK(clEnqueueWriteBuffer(l->queue, l->buffer, CL_FALSE, 0, 4 * n, streamed + at, 0, NULL, NULL));
		SET_ARG(churn, 0, l->buffer);
		launch(l->queue, churn, n, 0, NULL);
		CHECK(clEnqueueReadBuffer(l->queue, l->buffer, CL_FALSE, 0, 4 * n, summed + at, 0, NULL, NULL));
		CHECK(clFlush(l->queue));
	}
	for (size_t i = 0; i < n_lanes; i++) CHECK(clFinish(lanes[i].queue));
}

WORKLOAD(stream) {
	cl_uint rounds = arg[3];
	n = arg[0], n_summed = n * arg[1], n_lanes = arg[2];
	streamed = host_words(pattern(n_summed), n_summed, 1), summed = host_words(zeros(n_summed), n_summed, 1);
	for (size_t i = 0; i < n_lanes; i++) lanes[i] = (struct lane){new_queue(0), new_buffer(NULL, n), NULL};
	churn = new_kernel(new_program("transfer", NULL), "churn");
	SET_ARG(churn, 1, rounds);
	return (trial){.step = step_stream, .sum = sum_host};
}
