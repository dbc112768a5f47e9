// A scan of the values, input b, that restarts at each run of equal keys, input a.
// The variant says what is stored:
//   SCANS     the running value at each index
//   REDUCES   the key and the total of each run, up to capacity, and their number in run_count[0]
//   SCATTERS  dst[key], if key is below capacity, is combined with its run's total
//
// Where tiles cannot look back, a first launch has is_counting set, and stores only each tile's total.

// As in a reduction, a total starts from the identity: a sum of -0 is +0.
INLINE T get_total(SUM sum) { return combine_values(get_value_identity(), get_run_value(sum)); }

// Stores the total of the run that ends with sum, whose last key is at that address.
INLINE void end_run(global T *dst, uint capacity, global const A_TYPE *key, SUM sum) {
#if SCATTERS
  if (*key < capacity) dst[*key] = combine_values(dst[*key], get_run_value(sum));
#else
  if (get_run_count(sum) <= capacity) dst[get_run_count(sum) - 1] = get_total(sum);
#endif
}

#ifndef REDUCES
#define REDUCES 0
#endif

// The first element of a run stores its key, and the total of the run before it. Keys are
// loaded again, since a GPU has no registers to spare for them.
#define START_RUN(index, before) {                                                     \
    if (get_run_count(before) > 0) end_run(dst, capacity, input_a + (index) - 1, before); \
    if (REDUCES && get_run_count(before) < capacity) dst_keys[get_run_count(before)] = input_a[index]; \
  }

#define END_LAST_RUN(grand_total) {                                                    \
    end_run(dst, capacity, input_a + length - 1, grand_total);                         \
    if (REDUCES) *run_count = get_run_count(grand_total);                              \
  }

KERNEL scan_runs(global T *dst, ulong dst_offset, global A_TYPE *dst_keys, ulong dst_keys_offset,
                 uint capacity, uint exclusive, global uint *run_count,
                 uint is_counting, global SUM *totals, CARRY_PARAMETERS, ulong n INPUT_PARAMETERS) {
  const uint length = get_tile_length(n);
  dst += dst_offset, dst_keys += dst_keys_offset;
  is_counting = is_counting && !LOOK_BACK;
  OPEN_INPUTS

#if SERIAL
  // The current run's total is kept in parts: before the tile, in the tile, in its last 64 blocks and
  // in the block. So no chain of additions is longer than 64.
#define BLOCK 64
  const SUM before_tile = is_counting ? get_identity() : CARRY(0, 0);
  T carried = get_run_value(before_tile), in_tile = get_value_identity(), in_blocks = in_tile;
  uint count = 0;
  size_t first_block = 0;
  if (is_counting) { // the tile's total needs only the values of its last run
    size_t index = length - 1;
    while (index > 0 && !IS_RUN_START(a)) index--;
    first_block = index - index % BLOCK;
    if (first_block > 0) index = 0, count = IS_RUN_START(a);
    for (size_t index = 1; index < first_block; index++) count += IS_RUN_START(a);
  }
  for (size_t start = first_block; start < length; start += BLOCK) {
    const size_t end = min(start + BLOCK, (size_t)length);
    T before_block = combine_values(combine_values(carried, in_tile), in_blocks), in_block = get_value_identity();
    for (size_t index = start; index < end; index++) {
#if !SCANS
      // Elements among which no run starts are combined without branches, with vector instructions if the operator allows.
#define CHUNK 16
      if (index % CHUNK == 0 && index > 0 && index + CHUNK <= end) {
        uint start_count = 0;
        for (size_t k = 0; k < CHUNK; k++) start_count += input_a[index + k] != input_a[index + k - 1];
        if (start_count == 0) {
          for (size_t k = 0; k < CHUNK; k++) in_block = combine_values(in_block, input_b[index + k]);
          index += CHUNK - 1;
          continue;
        }
      }
#endif
      if (IS_RUN_START(a)) {
#if !SCANS
        if (!is_counting) START_RUN(index, make_run_sum(combine_values(before_block, in_block), get_run_count(before_tile) + count))
#endif
        carried = in_tile = in_blocks = before_block = in_block = get_value_identity();
        count++;
      }
      const T next = combine_values(in_block, INPUT(b));
#if SCANS
      if (!is_counting) dst[get_tile_start() + index] = combine_values(before_block, exclusive ? in_block : next);
#endif
      in_block = next;
    }
    in_blocks = combine_values(in_blocks, in_block);
    if (end % (BLOCK * BLOCK) == 0) in_tile = combine_values(in_tile, in_blocks), in_blocks = get_value_identity();
  }
  const SUM total = make_run_sum(combine_values(in_tile, in_blocks), count);
  if (is_counting) totals[get_tile_index()] = total;

#else
  local tile_storage storage;
  local SUM shared;
  PREFETCH_INPUTS

  uint run_starts[ROWS]; // a bit for each element of a pack
  EACH_ROW(row) {
    run_starts[row] = 0;
    EACH_IN_PACK(k) run_starts[row] |= (uint)IS_RUN_START(a) << k;
  }
  if (length < TILE) EACH_ROW(row) EACH_IN_PACK(k)
    if (get_position(row, k) >= length) INPUT(b) = get_value_identity(), run_starts[row] &= ~(1u << k);

  SUM sums[ROWS];
  EACH_ROW(row) {
    T value = rows_b[row][0];
    EACH_IN_PACK(k) if (k > 0) value = run_starts[row] >> k & 1 ? INPUT(b) : combine_values(value, INPUT(b));
    sums[row] = make_run_sum(value, popcount(run_starts[row]));
  }
  const SUM total = tile_scan(sums, &storage);
  PUBLISH_TOTAL(total);
  if (is_counting && get_item() == 0) totals[get_tile_index()] = total;

  // Executes statement for each of the work-item's elements, with element and the sums before and after it.
#define SCAN_ELEMENTS(before_tile, statement)                                          \
  EACH_ROW(row) {                                                                      \
    SUM before = combine(before_tile, sums[row]);                                      \
    EACH_IN_PACK(k) {                                                                  \
      const SUM element = make_run_sum(INPUT(b), run_starts[row] >> k & 1), after = combine(before, element); \
      statement;                                                                       \
      before = after;                                                                  \
    }                                                                                  \
  }

#if SCANS
  const SUM before_tile = is_counting ? get_identity() : CARRY(total, &shared);
  SCAN_ELEMENTS(before_tile, INPUT(b) = !exclusive ? get_total(after) : get_run_count(element) ? get_value_identity() : get_total(before))
  STORE_TILE(T, T_PACK, rows_b, dst + get_tile_start(), is_counting ? 0 : length)
#else
  // The tile's run starts are compacted before the carry is known, so that few steps follow
  // the wait for it, and the stores to dst are consecutive.
  local ushort start_positions[TILE];
  local T values_before[TILE];
  SCAN_ELEMENTS(get_identity(), if (get_run_count(element)) {
    start_positions[get_run_count(before)] = get_position(row, k);
    values_before[get_run_count(before)] = get_run_value(before);
  })
  const SUM before_tile = is_counting ? get_identity() : CARRY(total, &shared);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint j = get_item(); j < (is_counting ? 0 : get_run_count(total)); j += GROUP) {
    const SUM before = combine(before_tile, make_run_sum(values_before[j], j));
    START_RUN(start_positions[j], before)
  }
#endif
#endif

#if !SCANS
  if (is_last_tile() && get_item() == 0 && !is_counting) END_LAST_RUN(combine(before_tile, total))
#endif
}
