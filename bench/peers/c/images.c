// The workloads of images.go.
#include "peer.h"

static const size_t zero[3];
static size_t n, pixels[3];      // the area, in words
static size_t bytes[3], right[3]; // its region in bytes, and its origin as the right half of an array
static uint32_t *host;
static cl_mem src, dst;
static cl_kernel kernel;
static cl_sampler sampler;

static void set_area(const long *arg) {
	pixels[0] = arg[0], pixels[1] = bytes[1] = arg[1], pixels[2] = bytes[2] = 1;
	bytes[0] = right[0] = 4 * arg[0];
	n = arg[0] * arg[1];
}

static uint32_t sum_host(void) { return checksum(host, n); }

static void step_write_rect(long op) {
	host[n - 1] = op + 1;
	CHECK(clEnqueueWriteBufferRect(queue, dst, CL_TRUE, right, zero, bytes, 2 * bytes[0], 0, 0, 0, host, 0, NULL, NULL));
}

WORKLOAD(write_rect) {
	set_area(arg);
	host = pattern(n), dst = new_buffer(NULL, 2 * n);
	return (trial){.step = step_write_rect, .sum = sum_of(dst)};
}

static void step_read_rect(long op) {
	host[n - 1] = 0;
	CHECK(clEnqueueReadBufferRect(queue, src, CL_TRUE, right, zero, bytes, 2 * bytes[0], 0, 0, 0, host, 0, NULL, NULL));
}

WORKLOAD(read_rect) {
	set_area(arg);
	host = zeros(n), src = new_buffer(pattern(2 * n), 2 * n);
	return (trial){.step = step_read_rect, .sum = sum_host};
}

static void step_copy_rect(long op) {
	CHECK(clEnqueueCopyBufferRect(queue, src, dst, right, zero, bytes, 2 * bytes[0], 0, 0, 0, 0, NULL, NULL));
}

WORKLOAD(copy_rect) {
	set_area(arg);
	src = new_buffer(pattern(2 * n), 2 * n), dst = new_buffer(NULL, n);
	return (trial){.step = step_copy_rect, .sum = sum_of(dst)};
}

static cl_mem new_image(uint32_t *words) {
	cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
	cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = pixels[0], .image_height = pixels[1]};
	return CREATED(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &desc, words, &status));
}

static void read_image(cl_mem image) { CHECK(clEnqueueReadImage(queue, image, CL_TRUE, zero, pixels, 0, 0, host, 0, NULL, NULL)); }

static uint32_t sum_image(void) {
	host = zeros(n);
	read_image(dst);
	return sum_host();
}

// make_copy_trial makes src with the pattern and dst with zeros, and sums dst.
static trial make_copy_trial(const long *arg, void (*step)(long)) {
	set_area(arg);
	host = pattern(n), src = release_at_end(new_image(host)), dst = release_at_end(new_image(zeros(n)));
	return (trial){.step = step, .sum = sum_image};
}

static void step_write(long op) {
	host[n - 1] = op + 1;
	CHECK(clEnqueueWriteImage(queue, dst, CL_TRUE, zero, pixels, 0, 0, host, 0, NULL, NULL));
}

WORKLOAD(write_image) { return make_copy_trial(arg, step_write); }

static void step_read(long op) {
	host[n - 1] = 0;
	read_image(src);
}

WORKLOAD(read_image) {
	set_area(arg);
	host = zeros(n), src = release_at_end(new_image(pattern(n)));
	return (trial){.step = step_read, .sum = sum_host};
}

static void step_from(long op) {
	uint32_t last;
	host[n - 1] = op + 1;
	cl_mem image = new_image(host);
	CHECK(clEnqueueReadImage(queue, image, CL_TRUE, (size_t[]){pixels[0] - 1, pixels[1] - 1, 0}, (size_t[]){1, 1, 1}, 0, 0, &last, 0, NULL, NULL));
	CHECK(clReleaseMemObject(image));
	success_count += last == host[n - 1];
}

WORKLOAD(image_from) {
	set_area(arg);
	host = pattern(n);
	return (trial){.step = step_from, .sum = get_success_count};
}

static void step_fill(long op) {
	cl_uint word = op + 1, color[] = {word & 255, word >> 8 & 255, word >> 16 & 255, word >> 24};
	CHECK(clEnqueueFillImage(queue, dst, color, zero, pixels, 0, NULL, NULL));
}

WORKLOAD(fill_image) { return make_copy_trial(arg, step_fill); }

static void step_copy(long op) { CHECK(clEnqueueCopyImage(queue, src, dst, zero, zero, pixels, 0, NULL, NULL)); }

WORKLOAD(copy_image) { return make_copy_trial(arg, step_copy); }

// Like Unmap, this waits until the unmap has completed.
static void step_map(long op) {
	size_t row;
	uint32_t *words = CREATED(clEnqueueMapImage(queue, dst, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, zero, pixels, &row, NULL, 0, NULL, NULL, &status));
	words[row / 4 * (pixels[1] - 1) + pixels[0] - 1] = op + 1;
	CHECK(clEnqueueUnmapMemObject(queue, dst, words, 0, NULL, NULL));
	CHECK(clFinish(queue));
}

WORKLOAD(map_image) {
	set_area(arg);
	dst = release_at_end(new_image(pattern(n)));
	return (trial){.step = step_map, .sum = sum_image};
}

static void step_sample(long op) { CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, pixels, NULL, 0, NULL, NULL)); }

static void release_sampler(void) { CHECK(clReleaseSampler(sampler)); }

WORKLOAD(sample_image) {
	trial t = make_copy_trial(arg, step_sample);
	sampler = CREATED(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, &status));
	set_end_callback(release_sampler);
	kernel = new_kernel(new_program("images", NULL), "resample");
	SET_ARG(kernel, 0, src);
	SET_ARG(kernel, 1, sampler);
	SET_ARG(kernel, 2, dst);
	return t;
}
