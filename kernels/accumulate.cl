// Combines a contribution from each of n elements into one of the bin_count bins of dst. The file
// before this one has defined, over the elements a and b of the input arrays:
//   GET_BIN(a)             the bin, or at least bin_count if there is none
//   GET_CONTRIBUTION(b)
//   ON_NO_BIN(index)       a statement
//   BINNING_PARAMETERS     what those use

#define ACCUMULATE_PARAMETERS BINNING_PARAMETERS, global T *dst, ulong dst_offset, uint bin_count, ulong n INPUT_PARAMETERS

#if SERIAL

// Each work-item takes a range of the input. The first combines it into dst, and each other
// into bins of its own in partials. So the elements are combined in order, without atomics.
KERNEL accumulate(global T *partials, ACCUMULATE_PARAMETERS) {
  global T *bins = dst + dst_offset;
  if (get_tile_index() > 0) {
    bins = partials + (size_t)(get_tile_index() - 1) * bin_count;
    for (size_t bin = 0; bin < bin_count; bin++) bins[bin] = get_identity();
  }

  // The bins of a block are computed first, with vector instructions.
#define BLOCK 256
  const size_t end = n * (get_tile_index() + 1) / get_tile_count();
  for (size_t start = n * get_tile_index() / get_tile_count(); start < end; start += BLOCK) {
    const size_t length = min(end - start, (size_t)BLOCK);
    uint block_bins[BLOCK];
    for (size_t j = 0; j < length; j++) block_bins[j] = GET_BIN(input_a[input_a_offset + start + j]);
    for (size_t j = 0; j < length; j++) {
      const uint bin = block_bins[j];
      if (bin < bin_count) bins[bin] = combine(bins[bin], GET_CONTRIBUTION(input_b[input_b_offset + start + j]));
      else ON_NO_BIN(start + j);
    }
  }
}

KERNEL combine_partials(global T *dst, ulong dst_offset, uint bin_count, global const T *partials, uint partial_count) {
  const size_t start = get_tile_start(), end = start + get_tile_length(bin_count);
  dst += dst_offset;
  for (uint partial = 0; partial < partial_count; partial++, partials += bin_count)
    for (size_t bin = start; bin < end; bin++) dst[bin] = combine(dst[bin], partials[bin]);
}

#else

// A group takes many tiles. With USES_LOCAL_BINS it accumulates in local memory, and adds to dst
// at its end. If the bins need several slices of local_bin_count, as many groups read the same
// tiles at about the same time, and each keeps only its own slice.
KERNEL accumulate(uint slice_count, uint local_bin_count, local T_BITS *local_bins, ACCUMULATE_PARAMETERS) {
  global T_BITS *bins = (global T_BITS *)dst + dst_offset;
#if USES_LOCAL_BINS
  const uint first_bin = get_tile_index() % slice_count * local_bin_count;
  const uint kept_bin_count = min(local_bin_count, bin_count - first_bin);
  for (uint bin = get_item(); bin < kept_bin_count; bin += GROUP) local_bins[bin] = AS(T_BITS, get_identity());
  barrier(CLK_LOCAL_MEM_FENCE);
#define UPDATE(bin, x) combine_atomic_local(local_bins + (bin), x)
#else
  const uint first_bin = 0, kept_bin_count = bin_count;
#define UPDATE(bin, x) combine_atomic_global(bins + (bin), x)
#endif

  // Atomics on one bin are serialized. So a work-item elects its most frequent bin by majority
  // vote, and combines that one's contributions in a register. A GPU merges local increments itself.
  uint hot_bin = UINT_MAX, votes = 0;
  T hot_sum = get_identity();

  const ulong stride = (ulong)(get_tile_count() / slice_count) * TILE;
  for (ulong start = (ulong)(get_tile_index() / slice_count) * TILE; start < n; start += stride) {
    const uint length = min(n - start, (ulong)TILE);
    A_TYPE rows_a[ROWS][PACK];
    LOAD_TILE(A_TYPE, A_PACK, rows_a, input_a + input_a_offset + start, length)
#ifdef B_TYPE
    B_TYPE rows_b[ROWS][PACK];
    LOAD_TILE(B_TYPE, B_PACK, rows_b, input_b + input_b_offset + start, length)
#endif
    EACH_ROW(row) EACH_IN_PACK(k) if (get_position(row, k) < length) {
      const uint any_bin = GET_BIN(INPUT(a));
      if (any_bin >= bin_count) ON_NO_BIN(start + get_position(row, k));
      uint bin = any_bin - first_bin;
      T x = GET_CONTRIBUTION(INPUT(b));
#if !(COUNTS && USES_LOCAL_BINS)
      if (bin == hot_bin) {
        hot_sum = combine(hot_sum, x), votes++, bin = UINT_MAX;
      } else if (votes > 0) {
        votes--;
      } else {
        const T evicted_sum = hot_sum;
        const uint evicted_bin = hot_bin;
        hot_sum = x, hot_bin = bin, x = evicted_sum, bin = evicted_bin;
      }
#endif
      if (bin < kept_bin_count) UPDATE(bin, x);
    }
  }
  if (hot_bin < kept_bin_count) UPDATE(hot_bin, hot_sum);

#if USES_LOCAL_BINS
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = get_item(); bin < kept_bin_count; bin += GROUP)
    if (local_bins[bin] != AS(T_BITS, get_identity())) combine_atomic_global(bins + first_bin + bin, AS(T, local_bins[bin]));
#endif
}

#endif
