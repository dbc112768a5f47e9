// The first step of a merge sort: each tile of data is sorted by itself. The result is in
// scratch if ends_in_scratch is set, and otherwise in data.

KERNEL sort_tiles(global ITEM *data, ulong data_offset, global ITEM *scratch, uint ends_in_scratch, ulong n,
                  RECORDS_PARAMETERS) {
  const uint length = get_tile_length(n);
  data += data_offset;

#if SERIAL
  global ITEM *src = data + get_tile_start(), *dst = scratch + get_tile_start();
  global ITEM *const result = ends_in_scratch ? dst : src;
  for (size_t run_length = 1; run_length < length || src != result; run_length *= 2) {
    for (size_t start = 0; start < length; start += 2 * run_length) {
      const size_t middle = min(start + run_length, (size_t)length), end = min(middle + run_length, (size_t)length);
      merge_ranges(dst + start, src + start, middle - start, src + middle, end - middle, RECORDS_ARGUMENTS);
    }
    global ITEM *const written = dst;
    dst = src, src = written;
  }

#else
  local ITEM tile[TILE + 1];
  ITEM items[ROWS];
  FILL_TILE(data[get_tile_start() + index])

  // Each work-item sorts its consecutive items by odd-even transposition, which is stable.
  const uint item_count = sub_sat(length, get_item() * ROWS);
  EACH_ROW(row) items[row] = tile[get_item() * ROWS + row];
  EACH_ROW(round) UNROLLED for (uint row = round % 2; row + 1 < ROWS; row += 2) {
    const ITEM x = items[row], y = items[row + 1];
    const bool swaps = row + 1 < item_count && IS_LESS(y, x);
    items[row] = swaps ? y : x, items[row + 1] = swaps ? x : y;
  }
  stage_items(tile, items);

  // Teams of 2, 4, 8… work-items each merge two runs.
  for (uint team_size = 2; team_size <= GROUP; team_size *= 2) {
    const uint member = get_item() & (team_size - 1), run_length = team_size / 2 * ROWS;
    const uint start = min((get_item() - member) * ROWS, length);
    const uint middle = min(start + run_length, length), end = min(middle + run_length, length);
    merge_rows(items, tile, start, middle, end, member * ROWS, RECORDS_ARGUMENTS);
    stage_items(tile, items);
  }
  WRITE_TILE((ends_in_scratch ? scratch : data))
#endif
}
