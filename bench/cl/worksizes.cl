// Kernels for judging work sizes. Of the suggestions' rules, only that for a CPU's rows was chosen
// with any of them in view: gradient and scramble.
// worksizes.go computes each result on the host.

#define PARAMETERS global const uint *in, global uint *out, uint w, uint h, uint d
#define POSITION                                                                   \
	uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);     \
	if (x >= w || y >= h || z >= d) return;                                    \
	uint i = (z * h + y) * w + x

// Bound by memory: the differences along each dimension that the range has.
kernel void gradient(PARAMETERS) {
	POSITION;
	out[i] = 7 * in[i] - (x > 0 ? in[i - 1] : 0) - 2 * (y > 0 ? in[i - w] : 0) - 3 * (z > 0 ? in[i - w * h] : 0);
}

// Bound by arithmetic.
kernel void scramble(PARAMETERS) {
	POSITION;
	uint v = in[i] + x + y + z;
	for (uint round = 0; round < 32; round++) v = (v ^ v >> 13) * 2654435761u + round;
	out[i] = v;
}

// Bound by arithmetic, and uneven: neighbors take different numbers of steps.
kernel void collatz(PARAMETERS) {
	POSITION;
	uint v = x / 8 + y + z + 1, steps = 0;
	for (; v != 1 && steps < 64; steps++) v = v & 1 ? 3 * v + 1 : v / 2;
	out[i] = v + steps;
}

// The canonical example's kernel, with one input.
kernel void sum(global const uint *in, global uint *out) {
	size_t i = get_global_id(0);
	out[i] = 2 * in[i] + 1;
}
