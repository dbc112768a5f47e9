// diffuse is one explicit Euler step of the heat equation on size × size cells. The
// boundary is insulated: a neighbor's coordinates are clamped to the plate.
kernel void diffuse(global float *next, global const float *current, int size, float diffusivity)
{
	int x = get_global_id(0), y = get_global_id(1);
	float center = current[y * size + x];
	float neighbor_sum = current[y * size + max(x - 1, 0)] + current[y * size + min(x + 1, size - 1)] +
	                     current[max(y - 1, 0) * size + x] + current[min(y + 1, size - 1) * size + x];
	next[y * size + x] = center + diffusivity * (neighbor_sum - 4 * center);
}

// quantize converts temperatures from 0 to 1 to palette indexes.
kernel void quantize(global uchar *indexes, global const float *current)
{
	size_t i = get_global_id(0);
	indexes[i] = convert_uchar_sat_rte(255 * current[i]);
}
