// The library queries the driver for this macro before it splits a range.
#if __OPENCL_VERSION__ < 120
#error OpenCL 1.2 is required
#endif

kernel void increment(global uint *data) { data[get_global_id(0)] += 1; }

// The compiler inserts padding after tag.
typedef struct {
  uchar tag;
  long offset;
} Parameters;

// Each argument affects a different component of the result.
kernel void combine(global long4 *result, char narrow, float scale, int4 vector, Parameters parameters) {
  *result = (long4)(narrow, (long)(scale * 4), vector.x - vector.w, parameters.tag + parameters.offset);
}

kernel void store_coordinates(global uint *coordinates, uint width, uint height) {
  uint x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) coordinates[y * width + x] = y << 16 | x;
}

// Reverses the elements of each work-group through the last elements of tile, and counts the groups.
kernel void reverse_groups(global uint *data, local uint *tile, uint tile_length, global uint *group_count) {
  tile[tile_length - 1 - get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[tile_length - get_local_size(0) + get_local_id(0)];
  if (get_local_id(0) == 0) atomic_inc(group_count);
}
