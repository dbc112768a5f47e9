// Combines the values of an expression. On NVIDIA the grand total goes to dst[0].
// Elsewhere each tile's total goes to dst[tile], and the host reduces those in turn.
// COMMUTATIVE is 1 if the operator is known to allow reordering.

#if SERIAL

// A tile is summed in blocks, so that no chain of additions is long. Where the
// order is free, LANES chains run side by side in vector registers.
#define LANES (COMMUTATIVE ? 256 / sizeof(SUM) : 1)
#define CHAIN (COMMUTATIVE ? 16 : 64)
#define EACH_LANE(l) for (size_t l = 0; l < LANES; l++)

KERNEL reduce(global SUM *dst, ulong dst_offset, ulong n INPUT_PARAMETERS) {
  const size_t length = get_tile_length(n), block = LANES * CHAIN;
  OPEN_INPUTS

  SUM totals[LANES];
  EACH_LANE(l) totals[l] = get_identity();
  size_t start = 0;
  while (start + block <= length) {
    SUM subtotals[LANES];
    EACH_LANE(l) subtotals[l] = get_identity();
    for (uint blocks = 0; blocks < CHAIN && start + block <= length; blocks++, start += block) {
      EACH_LANE(l) {
        SUM sum = get_identity();
#if COMMUTATIVE
        UNROLLED
#endif
        for (size_t link = 0; link < CHAIN; link++) {
          size_t index = start + link * LANES + l;
          sum = combine(sum, VALUE);
        }
        subtotals[l] = combine(subtotals[l], sum);
      }
    }
    EACH_LANE(l) totals[l] = combine(totals[l], subtotals[l]);
  }
  for (size_t index = start; index < length; index++)
    totals[index % LANES] = combine(totals[index % LANES], VALUE);

  for (size_t width = LANES / 2; width > 0; width /= 2)
    for (size_t l = 0; l < width; l++) totals[l] = combine(totals[l], totals[l + width]);
  dst[dst_offset + get_tile_index()] = totals[0];
}

#else

KERNEL reduce(global SUM *dst, ulong dst_offset,
#if NVIDIA
              CARRY_PARAMETERS,
#endif
              ulong n INPUT_PARAMETERS) {
  local tile_storage storage;
  const uint length = get_tile_length(n);

  SUM sums[ROWS], total;
  EACH_ROW(row) sums[row] = get_identity();
  if (length > 0) {
    OPEN_INPUTS
    if (length == TILE) {
      EACH_ROW(row) EACH_IN_PACK(k) sums[row] = combine(sums[row], VALUE);
    } else {
      EACH_ROW(row) EACH_IN_PACK(k)
        if (get_position(row, k) < length) sums[row] = combine(sums[row], VALUE);
    }
  }

#if COMMUTATIVE
  SUM sum = get_identity();
  EACH_ROW(row) sum = combine(sum, sums[row]);
  group_scan(sum, &total, &storage.group);
#else
  total = tile_scan(sums, &storage);
#endif

#if NVIDIA
  PUBLISH_TOTAL(total);
  if (get_warp() == 0 && (is_last_child() || is_last_tile())) {
    SUM before = look_back(total, tile_statuses, epoch);
    if (is_last_tile() && get_lane() == 0) dst[dst_offset] = combine(before, total);
  }
#else
  if (get_item() == 0) dst[dst_offset + get_tile_index()] = total;
#endif
}

#endif
