// Fills dst from the sequence of a Philox generator. A block of four words makes BLOCK_LENGTH
// elements. The first `skipped` elements of first_block precede dst. Tiles and block_count count blocks.

#define BLOCK_LENGTH (T_SIZE == 8 ? 2 : 4)
#define EACH_IN_BLOCK(k) UNROLLED for (uint k = 0; k < BLOCK_LENGTH; k++)

INLINE void generate_block(T elements[BLOCK_LENGTH], ulong seed, ulong block) {
  const uint4 words = philox_block(seed, block & (ULONG_MAX / 4)); // the offset wraps around
#if T_SIZE == 8
  const ulong bits[] = {upsample(words.y, words.x), upsample(words.w, words.z)};
#else
  const uint bits[] = {words.x, words.y, words.z, words.w};
#endif
#if IS_NORMAL
  UNROLLED for (uint k = 0; k < BLOCK_LENGTH; k += 2) transform_to_normal(elements + k, bits[k], bits[k + 1]);
#elif T_FLOAT && T_SIZE == 8
  EACH_IN_BLOCK(k) elements[k] = (double)(bits[k] >> 11) * 0x1p-53;
#elif T_FLOAT
  EACH_IN_BLOCK(k) elements[k] = philox_to_float(bits[k]);
#else
  EACH_IN_BLOCK(k) elements[k] = bits[k];
#endif
}

KERNEL fill_random(global T *dst, ulong dst_offset, ulong n, ulong seed, ulong first_block, uint skipped, ulong block_count) {
  const uint length = get_tile_length(block_count);
  const long start = get_tile_start() * BLOCK_LENGTH - skipped;
  dst += dst_offset, first_block += get_tile_start();
  T elements[BLOCK_LENGTH];

  // Only the first and the last block may be partial. A GPU stores each other one in one access, if it is aligned.
#if SERIAL
  const uint first_full = start < 0, end_full = max(length - is_last_tile(), first_full);
  for (size_t j = first_full; j < end_full; j++) {
    generate_block(elements, seed, first_block + j);
    EACH_IN_BLOCK(k) dst[start + j * BLOCK_LENGTH + k] = elements[k];
  }
#else
#if T_SIZE == 8
  typedef PASTE(T, 2) block_vector;
#define BLOCK_VECTOR (block_vector)(elements[0], elements[1])
#else
  typedef PASTE(T, 4) block_vector;
#define BLOCK_VECTOR (block_vector)(elements[0], elements[1], elements[2], elements[3])
#endif
  const bool is_full = start >= 0 && !is_last_tile() && (size_t)(dst + start) % sizeof(block_vector) == 0;
  const uint first_full = 0, end_full = is_full ? TILE : 0;
  if (is_full) EACH_ROW(row) {
    generate_block(elements, seed, first_block + get_position(row, 0));
    ((global block_vector *)(dst + start))[get_position(row, 0)] = BLOCK_VECTOR;
  }
#endif

  for (uint other = get_item(); other < length - (end_full - first_full); other += GROUP) {
    const uint j = other < first_full ? other : other + end_full - first_full;
    generate_block(elements, seed, first_block + j);
    EACH_IN_BLOCK(k) {
      const ulong index = start + j * BLOCK_LENGTH + k;
      if (index < n) dst[index] = elements[k];
    }
  }
}
