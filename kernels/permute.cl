// dst[i] = src[indexes[i]] if GATHERS is 1, and otherwise dst[indexes[i]] = src[i].
// An element is WORD_COUNT words of type T. Tiles and word_count count words, and the
// lengths count elements.

// A work-item loads this many words before it stores any, so that the loads overlap.
#define BATCH (SERIAL ? 1 : ROWS)

KERNEL permute(global T *dst, ulong dst_offset, ulong dst_length,
               global const T *src, ulong src_offset, ulong src_length,
               global const A_TYPE *indexes, ulong indexes_offset, ulong word_count, global uint *fault) {
  const uint length = get_tile_length(word_count);
  const ulong indexed_length = GATHERS ? src_length : dst_length;
  dst += dst_offset, src += src_offset, indexes += indexes_offset;

#define EACH_WORD                                                                       \
  UNROLLED for (uint row = 0; row < BATCH; row++)                                       \
    if (start + row * GROUP < length)
#define SEQUENTIAL_WORD (get_tile_start() + start + row * GROUP)
#define INDEXED_WORD (batch_indexes[row] * WORD_COUNT + SEQUENTIAL_WORD % WORD_COUNT)

  for (uint start = get_item(); start < length; start += BATCH * GROUP) {
    ulong batch_indexes[BATCH];
    T words[BATCH];
    EACH_WORD batch_indexes[row] = indexes[SEQUENTIAL_WORD / WORD_COUNT];
    EACH_WORD if (!GATHERS || IS_IN_RANGE(batch_indexes[row], indexed_length))
      words[row] = src[GATHERS ? INDEXED_WORD : SEQUENTIAL_WORD];
    EACH_WORD {
      if (IS_IN_RANGE(batch_indexes[row], indexed_length)) dst[GATHERS ? SEQUENTIAL_WORD : INDEXED_WORD] = words[row];
      else report_fault(fault, SEQUENTIAL_WORD / WORD_COUNT);
    }
  }
}
