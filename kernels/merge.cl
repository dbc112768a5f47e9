// Stable merges. The host has defined ITEM, what is moved, and IS_LESS(x, y).
//
// A tile of a merge's output comes from a range of each input. A binary search finds how many
// of the elements before the tile come from the first input: its split. Nothing is read out of
// bounds if the inputs are unsorted or IS_LESS is inconsistent.

// Declares split, the number of the first `diagonal` outputs that come from first. The search
// prefers indexes that are multiples of stride.
#define FIND_SPLIT(split, diagonal, first, first_length, second, second_length, stride) \
  uint split = sub_sat((uint)(diagonal), (uint)(second_length));                       \
  for (uint high = min((uint)(diagonal), (uint)(first_length)); split < high;) {       \
    const uint midpoint = split + (high - split) / 2;                                  \
    const uint probe = midpoint - (midpoint % (stride) <= midpoint - split ? midpoint % (stride) : 0); \
    if (IS_LESS((second)[(diagonal) - 1 - probe], (first)[probe])) high = probe;       \
    else split = probe + 1;                                                            \
  }

// With run_length 0, first and second are the inputs of one merge. Otherwise both are the same array
// of first_length elements, of which each pair of runs is merged; a run is a whole number of tiles.
#define MERGE_PARAMETERS                                                               \
  global const ITEM *first, ulong first_offset, uint first_length,                     \
  global const ITEM *second, ulong second_offset, uint second_length,                  \
  uint run_length, RECORDS_PARAMETERS

// Narrows the inputs to those of the merge that has a tile, and declares where the tile starts in it.
#define OPEN_MERGE(tile)                                                               \
  uint diagonal = (tile) * TILE;                                                       \
  first += first_offset, second += second_offset;                                      \
  if (run_length > 0) {                                                                \
    const uint pair_start = diagonal / run_length / 2 * 2 * run_length;                \
    const uint remaining = first_length - pair_start;                                  \
    first_length = min(remaining, run_length);                                         \
    second_length = min(remaining - first_length, run_length);                         \
    first += pair_start, second = first + first_length, diagonal -= pair_start;        \
  }

// Declares length, the tile's, and narrows the inputs to the tile's ranges.
#define OPEN_TILE(start_split, end_split)                                              \
  const uint length = min(first_length + second_length - diagonal, (uint)TILE);        \
  const uint first_rest = first_length - start_split, second_rest = second_length - (diagonal - start_split); \
  const uint first_count = length == first_rest + second_rest ? first_rest : sub_sat((uint)(end_split), start_split); \
  first += start_split, second += diagonal - start_split;                              \
  first_length = clamp(first_count, sub_sat(length, second_rest), min(length, first_rest)); \
  second_length = length - first_length;

#if SERIAL

INLINE void merge_ranges(global ITEM *dst, global const ITEM *first, size_t first_length,
                         global const ITEM *second, size_t second_length, RECORDS_PARAMETERS) {
  size_t i = 0, j = 0;
  while (i < first_length && j < second_length) {
    // This many steps overrun neither input. Each load depends on the last comparison, so merging
    // from both ends gives the core two independent chains.
    for (size_t steps = min(first_length - i, second_length - j); steps > 0; steps--) {
      const ITEM x = first[i], y = second[j], last_x = first[first_length - 1], last_y = second[second_length - 1];
      const bool takes_second = IS_LESS(y, x), ends_with_first = IS_LESS(last_y, last_x);
      dst[i + j] = takes_second ? y : x;
      dst[first_length + second_length - 1] = ends_with_first ? last_x : last_y;
      i += !takes_second, j += takes_second;
      first_length -= ends_with_first, second_length -= !ends_with_first;
    }
  }
  for (; i < first_length; i++) dst[i + j] = first[i];
  for (; j < second_length; j++) dst[i + j] = second[j];
}

KERNEL merge_tiles(global ITEM *dst, ulong dst_offset, global const uint *unused_splits, MERGE_PARAMETERS) {
  OPEN_MERGE(get_tile_index())
  const uint end = diagonal + min(first_length + second_length - diagonal, (uint)TILE);
  FIND_SPLIT(start_split, diagonal, first, first_length, second, second_length, 1)
  FIND_SPLIT(end_split, end, first, first_length, second, second_length, 1)
  OPEN_TILE(start_split, end_split)
  merge_ranges(dst + dst_offset + get_tile_start(), first, first_length, second, second_length, RECORDS_ARGUMENTS);
}

#else

KERNEL find_splits(global uint *splits, uint tile_count, MERGE_PARAMETERS) {
  const uint tile = get_global_id(0);
  if (tile >= tile_count) return;
  OPEN_MERGE(tile)
  // With this stride, the first steps of all tiles load from the same few cache lines.
  FIND_SPLIT(split, diagonal, first, first_length, second, second_length, TILE)
  splits[tile] = split;
}

// Sets items to ROWS outputs, from `diagonal` on, of the merge of tile[start:middle] and
// tile[middle:end]. The tile has one element more than end, which is loaded but not used.
INLINE void merge_rows(ITEM items[ROWS], local const ITEM *tile, uint start, uint middle, uint end, uint diagonal,
                       RECORDS_PARAMETERS) {
  diagonal = min(diagonal, end - start);
  FIND_SPLIT(split, diagonal, tile + start, middle - start, tile + middle, end - middle, 1)
  uint i = start + split, j = middle + diagonal - split;
  ITEM x = tile[i], y = tile[j];
  EACH_ROW(row) {
    const bool takes_second = j < end && (i >= middle || IS_LESS(y, x));
    items[row] = takes_second ? y : x;
    j += takes_second, i += !takes_second && i < middle;
    const ITEM next = tile[takes_second ? j : i];
    x = takes_second ? x : next, y = takes_second ? next : y;
  }
}

// Writes each work-item's consecutive items to the tile, between barriers.
INLINE void stage_items(local ITEM *tile, const ITEM items[ROWS]) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  EACH_ROW(row) tile[get_item() * ROWS + row] = items[row];
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Fills the tile with the expression `element` of `index`. Positions past length repeat the last one.
#define FILL_TILE(element)                                                             \
  if (length == TILE) EACH_ROW(row) { /* the addresses differ by constants */          \
    const size_t index = (size_t)get_item() + row * GROUP;                             \
    items[row] = element;                                                              \
  } else EACH_ROW(row) {                                                               \
    const size_t index = min(get_position(row, 0), length - 1);                        \
    items[row] = element;                                                              \
  }                                                                                    \
  EACH_ROW(row) tile[get_position(row, 0)] = items[row];                               \
  if (get_item() == 0) tile[TILE] = items[0];                                          \
  barrier(CLK_LOCAL_MEM_FENCE);

#define WRITE_TILE(dst) {                                                              \
    global ITEM *const first_output = dst + get_tile_start() + get_item();             \
    EACH_ROW(row) if (get_position(row, 0) < length) first_output[row * GROUP] = tile[get_position(row, 0)]; \
  }

KERNEL merge_tiles(global ITEM *dst, ulong dst_offset, global const uint *splits, MERGE_PARAMETERS) {
  local ITEM tile[TILE + 1];
  ITEM items[ROWS];
  OPEN_MERGE(get_tile_index())
  const uint start_split = get_tile_count() == 1 ? 0 : splits[get_tile_index()];
  const uint end_split = is_last_tile() ? 0 : splits[get_tile_index() + 1];
  OPEN_TILE(start_split, end_split)
  FILL_TILE((uint)index < first_length ? first[index] : second[index - first_length])
  merge_rows(items, tile, 0, first_length, length, get_item() * ROWS, RECORDS_ARGUMENTS);
  stage_items(tile, items);
  WRITE_TILE(dst + dst_offset)
}

#endif
