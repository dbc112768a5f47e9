// Reads out of bounds if source is shorter than the range. Without use_barrier, work-items race on tile.
kernel void reverse(global uint *destination, global const uint *source, int use_barrier) {
  local uint tile[16];
  tile[get_local_id(0)] = source[get_global_id(0)];
  if (use_barrier) barrier(CLK_LOCAL_MEM_FENCE);
  destination[get_global_id(0)] = tile[15 - get_local_id(0)];
}
