kernel void scale(global float *x, global const float *factors) {
  size_t i = get_global_id(0);
  x[i] *= factors[i / 100];
}

kernel void reverse(global float *x) {
  local float tile[64];
  tile[get_local_id(0)] = x[get_global_id(0)];
  x[get_global_id(0)] = tile[63 - get_local_id(0)];
}
