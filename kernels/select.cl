// Copies to dst, in order, the elements of input a at which the expression is
// true, and their number to kept[0]. Those beyond the capacity of dst are only
// counted. A tile's carry is the number that earlier tiles keep. The variants are:
//   STORES_INDEXES      dst gets the index in place of the element
//   SELECTS_RUN_STARTS  the condition is that an element differs from its predecessor
//   STORES_REJECTED     the other elements follow those that are kept
// n is not 0: PoCL 7.1 miscompiles an early return before the barriers.

#if SELECTS_RUN_STARTS
#define IS_KEPT IS_RUN_START(a)
#else
#define IS_KEPT VALUE
#endif

#if STORES_INDEXES
#define OUTPUT (uint)(get_tile_start() + INDEX)
#else
#define OUTPUT INPUT(a)
#endif

// counts has an extra element, which its exclusive scan sets to the grand total.
INLINE void store_count(global uint *counts, uint count) {
  counts[get_tile_index()] = count;
  if (is_last_tile()) counts[get_tile_count()] = 0;
}

// The index in dst of the tile's first rejected element.
#define REJECTED_START(kept_before) (carries[get_tile_count()] + get_tile_start() - (kept_before))

#if SERIAL

// With the first element apart, the loop over run starts can use vector instructions.
#define COUNT_KEPT(count)                                  \
  uint count = ({ const size_t index = 0; IS_KEPT; });     \
  for (size_t index = 1; index < length; index++) count += IS_KEPT;

KERNEL count_selected(global uint *counts, ulong n INPUT_PARAMETERS) {
  const uint length = get_tile_length(n);
  OPEN_INPUTS
  COUNT_KEPT(count)
  store_count(counts, count);
}

KERNEL store_selected(global T *dst, ulong dst_offset, uint capacity, global uint *kept, CARRY_PARAMETERS,
                      ulong n INPUT_PARAMETERS) {
  const uint length = get_tile_length(n);
  dst += dst_offset;
  OPEN_INPUTS

  size_t to = CARRY(0, 0);
#if STORES_REJECTED
  size_t rejected_to = REJECTED_START(to);
  for (size_t index = 0; index < length; index++) {
    const bool keep = IS_KEPT;
    dst[keep ? to : rejected_to] = OUTPUT;
    to += keep;
    rejected_to += !keep;
  }
  if (is_last_tile()) *kept = to;
#else
  size_t end;
  if (is_last_tile()) {
    COUNT_KEPT(count)
    *kept = end = to + count;
  } else {
    end = carries[get_tile_index() + 1];
  }

  // Storing every element, and moving on only after a kept one, leaves no branch
  // to mispredict. It must stop with the last kept one: what follows is another tile's.
  end = min(end, (size_t)capacity);
  for (size_t index = 0; to < end && index < length;) {
    // This many steps can neither overrun dst nor the tile.
    for (size_t stop = index + min(end - to, length - index); index < stop; index++) {
      const T x = OUTPUT;
      const bool keep = IS_KEPT;
      dst[to] = x;
      to += keep;
    }
  }
#endif
}

#else

// Sets bit k of marks[row] if that element is kept.
#define COMPUTE_MASKS(selection_masks)                                                        \
  uint selection_masks[ROWS];                                                             \
  EACH_ROW(row) {                                                               \
    selection_masks[row] = 0;                                                             \
    EACH_IN_PACK(k) selection_masks[row] |= (uint)IS_KEPT << k;                             \
  }                                                                             \
  if (length < TILE) EACH_ROW(row) selection_masks[row] &= (1u << min(sub_sat(length, get_position(row, 0)), (uint)PACK)) - 1;

#if !LOOK_BACK
KERNEL count_selected(global uint *counts, ulong n INPUT_PARAMETERS) {
  local group_storage storage;
  const uint length = get_tile_length(n);
  OPEN_INPUTS
  COMPUTE_MASKS(selection_masks)
  uint count = 0, total;
  EACH_ROW(row) count += popcount(selection_masks[row]);
  group_scan(count, &total, &storage);
  if (get_item() == 0) store_count(counts, total);
}
#endif

KERNEL store_selected(global T *dst, ulong dst_offset, uint capacity, global uint *kept, CARRY_PARAMETERS,
                      ulong n INPUT_PARAMETERS) {
  local tile_storage storage;
  local uint shared;
  local T compacted[TILE];
  const uint length = get_tile_length(n);
  OPEN_INPUTS
  COMPUTE_MASKS(selection_masks)

  uint starts[ROWS];
  EACH_ROW(row) starts[row] = popcount(selection_masks[row]);
  const uint total = tile_scan(starts, &storage);
  PUBLISH_TOTAL(total);
  PREFETCH_INPUTS

  // Compact the elements in local memory, so that the stores to dst are consecutive.
  EACH_ROW(row) {
    uint to = starts[row];
    EACH_IN_PACK(k) {
      if (selection_masks[row] >> k & 1) compacted[to++] = OUTPUT;
#if STORES_REJECTED
      else compacted[total + get_position(row, k) - to] = OUTPUT;
#endif
    }
  }
  const uint before = CARRY(total, &shared);
  barrier(CLK_LOCAL_MEM_FENCE);

#if STORES_REJECTED
  global T *rejected = dst + dst_offset + REJECTED_START(before);
  for (uint j = get_item(); j < length - total; j += GROUP) rejected[j] = compacted[total + j];
#endif
  dst += dst_offset + min(before, capacity);
  const uint stored_count = min(total, sub_sat(capacity, before));
  for (uint j = get_item(); j < stored_count; j += GROUP) dst[j] = compacted[j];
  if (is_last_tile() && get_item() == 0) *kept = before + total;
}

#endif
