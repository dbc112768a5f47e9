// Five kinds of kernel, which memcheck's checks slow down by different factors. All values
// are small whole numbers, so the results are exact. Matrices are n by n.

kernel void axpy(global float *out, global const float *x, global const float *y, uint n) {
  size_t i = get_global_id(0);
  out[i] = 3 * x[i] + y[i];
}

kernel void sparse_product(global float *out, global const float *values, global const float *x, uint n,
                           global const uint *offsets, global const uint *columns) {
  size_t row = get_global_id(0);
  float sum = 0;
  for (uint i = offsets[row], end = offsets[row + 1]; i < end; i++) sum += values[i] * x[columns[i]];
  out[row] = sum;
}

kernel void stencil(global float *out, global const float *in, global const float *source, uint n) {
  uint x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  bool is_border = x == 0 || y == 0 || x == n - 1 || y == n - 1;
  out[i] = is_border ? 0 : source[i] + in[i - n] + in[i - 1] - 4 * in[i] + in[i + 1] + in[i + n];
}

#define TILE 16

kernel void tiled_product(global float *out, global const float *a, global const float *b, uint n) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  uint x = get_global_id(0), y = get_global_id(1), column = get_local_id(0), row = get_local_id(1);
  float sum = 0;
  for (uint start = 0; start < n; start += TILE) {
    a_tile[row][column] = a[y * n + start + column];
    b_tile[row][column] = b[(start + row) * n + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < TILE; k++) sum += a_tile[row][k] * b_tile[k][column];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[y * n + x] = sum;
}

kernel void naive_product(global float *out, global const float *a, global const float *b, uint n) {
  uint x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (uint k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
  out[y * n + x] = sum;
}
