// Kernels so short that a launch costs only what the host and the driver spend on it.
// Each adds to its output, so a launch that is lost, or gets a wrong argument, changes the result.

kernel void add5(global const uint *a, global const uint *b, global uint *c, uint d, uint n) {
	size_t i = get_global_id(0);
	if (i < n) c[i] += a[i] + 2 * b[i] + d;
}

kernel void add12(global const uint *a, global const uint *b, global const uint *e,
                  global const uint *f, global const uint *g, global uint *c,
                  uint d, int negative, float real, ulong wide, uchar narrow, uint n) {
	size_t i = get_global_id(0);
	uint scalars = d - negative + (uint)real + (uint)(wide >> 32) + narrow;
	if (i < n) c[i] += a[i] + b[i] + e[i] + f[i] + g[i] + scalars;
}

typedef struct {
	uint d, n;
	float gain;
	uint bias;
} Settings;

kernel void add_struct(global const uint *a, global const uint *b, global uint *c, Settings s) {
	size_t i = get_global_id(0);
	if (i < s.n) c[i] += a[i] + (uint)s.gain * b[i] + s.d + s.bias;
}
