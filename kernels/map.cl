// dst[i] = the expression at i. A work-item writes only elements that it has read
// itself, so dst may be one of the inputs. T_PACK is a type of the size of a pack of T.

KERNEL map(global T *dst, ulong dst_offset, ulong n INPUT_PARAMETERS) {
  const uint length = get_tile_length(n);
  dst += dst_offset + get_tile_start();
  OPEN_INPUTS

#if SERIAL && !T_NUMBER
  for (size_t index = 0; index < length; index++) dst[index] = VALUE;
#elif SERIAL
  // A block is read whole before it is written. That lets the compiler use vector
  // instructions although dst may be an input.
#define BLOCK 64
  const bool is_non_temporal = IS_NON_TEMPORAL;
  size_t start = 0;
  for (; start + BLOCK <= length; start += BLOCK) {
    union { T elements[BLOCK]; T16 vectors[BLOCK / 16]; } results;
    for (size_t index = start; index < start + BLOCK; index++) results.elements[index - start] = VALUE;
    for (size_t v = 0; v < BLOCK / 16; v++) store16(results.vectors[v], dst + start + 16 * v, is_non_temporal);
  }
  if (is_non_temporal) fence_non_temporal_stores();
  for (size_t index = start; index < length; index++) dst[index] = VALUE;
#else
  T results[ROWS][PACK];
  EACH_ROW(row) EACH_IN_PACK(k) results[row][k] = VALUE;
  STORE_TILE(T, T_PACK, results, dst, length)
#endif
}
