#include <types.h>

// Adds scale * x to y.
kernel void add_scaled(global const float* x, global float* y, float scale, int item_count) {
	int i = get_global_id(0);
	if (i < item_count) y[i] += scale * x[i];
}

// The names are keywords of Go, or of its generated code, or built-in functions.
kernel void range(global long* out, char type, uchar func, short map, ushort chan, count_t args, uint k, long step, ulong check,
                  real q, direction r, int3 wait) {
	long values[] = {type, func, map, chan, args, k, step, check, q, r, wait.x, wait.y, wait.z};
	for (int i = 0; i < 13; i++) out[i] = values[i];
}

typedef global float* float_pointer;

/** Reverses the sums of its inputs within a work-group. */
__attribute__((reqd_work_group_size(2, 1, 1)))
kernel void reverse_sums(float_pointer out,
                         constant float2* pairs, // one for each work-item
                         global const half* halves,
                         global const void* untyped,
                         global const float (*rows)[ROW_LENGTH],
                         // One for each work-item.
                         local float4* tile,
                         local void* scratch) {
	size_t i = get_local_id(0);
	tile[i] = (float4)(pairs[i].y + vload_half(i, halves) + ((global const int*)untyped)[i]);
	((local uchar*)scratch)[i] = (int)rows[i][2] / 1000; // a void pointer has an alignment of 1
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = tile[1 - i].w + 1000 * ((local uchar*)scratch)[1 - i];
}

kernel void edit_cluster(global struct cluster* clusters, particle member, union word word, global packed_header* headers) {
	global struct cluster* c = &clusters[1];
	c->is_active = true;
	c->members[1] = member;
	c->grid[1][2] = -7;
	c->bounds.low = 1;
	c->bounds.high = 1L << 40;
	c->word = word;
	c->fraction = 0.5f;
	c->heading = BACKWARD;
	headers[1].tag = 3;
	headers[1].length = 0x01020304;
	headers[1].color = (float4)(1, 2, 3, 4);
}

kernel void sum_list(global Node* head, global int* total) {
	for (; head; head = head->next) *total += head->value;
}

kernel void copy_pixel(write_only image2d_t dst, read_only image2d_t src, sampler_t sampler) {
	write_imagef(dst, (int2)(0, 0), read_imagef(src, sampler, (int2)(5, 0)));
}

#ifndef OMIT_EMPTY
kernel void empty() {}
#endif
