// The radix sort for GPUs, second half: where the keys of a sorted tile go.
//
// On NVIDIA this is the one-sweep sort. One launch counts all the digits of all
// the keys; after that, each pass reads the keys only once.

#if !SERIAL

// Adds the varying bits of each work-item to the plan. Before a barrier, shared was set to 0.
// This has a barrier of its own.
INLINE void extend_plan(global uint *plan, KEY varying_bits, local uint *shared) {
  if (varying_bits) atomic_or(shared, get_varying_passes(varying_bits));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_item() == 0 && *shared) atomic_or(plan, *shared);
}

#if NVIDIA

KERNEL sort_clear(global uint *counts, global uint *plan) {
  for (uint j = get_item(); j < PASSES * RADIX; j += GROUP) counts[j] = 0;
  if (get_item() == 0) *plan = 0;
}

// Adds to counts[pass][digit]. There may be fewer groups than tiles.
KERNEL sort_count(global uint *counts, global uint *plan, global const KEY *keys, ulong offset, ulong n) {
  local uint histogram[PASSES * RADIX], passes;
  for (uint j = get_item(); j < PASSES * RADIX; j += GROUP) histogram[j] = 0;
  if (get_item() == 0) passes = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const KEY first = get_ordinal(keys[offset]);
  KEY varying_bits = 0;
#define COUNT_KEY(key) {                                                        \
    const KEY ordinal = get_ordinal(key);                                       \
    varying_bits |= ordinal ^ first;                                            \
    UNROLLED for (uint pass = 0; pass < PASSES; pass++)                         \
      atomic_inc(&histogram[pass * RADIX + (uchar)(ordinal >> (8 * pass))]);    \
  }

  for (ulong start = get_tile_start(); start < n; start += (ulong)get_tile_count() * TILE) {
    global const KEY *tile = keys + offset + start;
    if (n - start >= TILE) {
      KEY rows[ROWS];
      EACH_ROW(row) rows[row] = tile[get_position(row, 0)];
      EACH_ROW(row) COUNT_KEY(rows[row])
    } else {
      for (uint j = get_item(); j < n - start; j += GROUP) COUNT_KEY(tile[j])
    }
  }
  extend_plan(plan, varying_bits, &passes);
  for (uint j = get_item(); j < PASSES * RADIX; j += GROUP)
    if (histogram[j] > 0) atomic_add(&counts[j], histogram[j]);
}

// There is a status for each tile and digit. With `epoch` it is the tile's
// count of that digit; with `epoch + 1`, the output index at which those keys end.
#define START_PARAMETERS global const uint *counts, CARRY_PARAMETERS

// How many earlier statuses a work-item loads at once.
#define LOOK_AHEAD 3

// Where the tile's first key with this work-item's digit goes: add up the counts
// of earlier tiles, back to one that knows its output index. Tile 0 always does.
INLINE uint look_back_digit(global ulong *own_status, uint epoch) {
  uint start = 0;
  for (int tile = get_tile_index();; tile -= LOOK_AHEAD, own_status -= LOOK_AHEAD * RADIX) {
    ulong statuses[LOOK_AHEAD];
    UNROLLED for (int j = 0; j < LOOK_AHEAD; j++)
      statuses[j] = j < tile ? load_tile_status(own_status - (j + 1) * RADIX) : 0;
    UNROLLED for (int j = 0; j < LOOK_AHEAD; j++) {
      while (get_epoch(statuses[j]) < epoch) {
        statuses[j] = load_tile_status(own_status - (j + 1) * RADIX);
      }
      start += (uint)statuses[j];
      if (get_epoch(statuses[j]) > epoch) return start;
    }
  }
}

#else

KERNEL sort_count(ARRAYS_PARAMETERS(dst), ARRAYS_PARAMETERS(src), ulong n, uint pass,
                  global uint *plan, global uint *counts) {
  local uint histogram[RADIX], passes;
  OPEN_COUNTING_PASS
  if (get_item() < RADIX) histogram[get_item()] = 0;
  if (get_item() == 0) passes = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint length = is_sorting ? get_tile_length(n) : 0;
  const KEY first = get_ordinal(src.keys[0]);
  KEY varying_bits = 0;
  EACH_ROW(row) if (get_position(row, 0) < length) {
    const KEY key = src.keys[get_tile_start() + get_position(row, 0)];
    varying_bits |= get_ordinal(key) ^ first;
    atomic_inc(&histogram[get_digit(key, pass)]);
  }
  extend_plan(plan, pass == 0 ? varying_bits : 0, &passes);
  if (get_item() < RADIX) counts[get_count_index(get_item())] = histogram[get_item()];
}

#define START_PARAMETERS global const uint *starts

#endif

// Loads this work-item's part of the warp's run. A short tile is filled up with
// padding; LAST_KEY stays behind the real keys, since the sort is stable.
#define LOAD_RUN(run, tile, length, padding)                                         \
  if ((length) == TILE) {                                                            \
    EACH_ROW(row) run[row] = (tile)[get_run_position(0, ROWS) + (size_t)row * WARP];     \
  } else {                                                                           \
    EACH_USED_ROW(row)                                                               \
      run[row] = get_run_position(row, rows) < (length) ? (tile)[get_run_position(row, rows)] : (padding); \
  }

// Writes out the staged keys, and then the values that belong to them.
// Neighbors in the sorted tile are mostly neighbors in dst too.
INLINE void write_tile(sort_arrays dst, sort_arrays src, const uint indexes[ROWS], uint length, uint rows,
                       uint pass, local sort_storage *storage) {
  barrier(CLK_LOCAL_MEM_FENCE);
  uint targets[ROWS];
  EACH_USED_ROW(row) {
    const KEY key = storage->stage.keys[get_position(row, 0)];
    targets[row] = storage->shifts[get_digit(key, pass)] + get_position(row, 0);
    if (get_position(row, 0) < length) dst.keys[targets[row]] = key;
  }

#if CARRIES_VALUES
  PAYLOAD values[ROWS];
  LOAD_RUN(values, src.values + get_tile_start(), length, 0)
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_USED_ROW(row) storage->stage.values[indexes[row]] = values[row];
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_USED_ROW(row)
    if (get_position(row, 0) < length) dst.values[targets[row]] = storage->stage.values[get_position(row, 0)];
#endif
}

#define COPY_TILE(type, dst, src) {                                                           \
    type run[ROWS];                                                                           \
    LOAD_RUN(run, src + get_tile_start(), length, 0)                                          \
    EACH_ROW(row) if (get_run_position(row, ROWS) < length)                                   \
      dst[get_tile_start() + get_run_position(row, ROWS)] = run[row];                         \
  }

KERNEL sort_pass(ARRAYS_PARAMETERS(dst), ARRAYS_PARAMETERS(src), ulong n, uint pass,
                 global const uint *restrict plan, START_PARAMETERS) {
  local sort_storage storage;
  const uint length = get_tile_length(n), rows = ROWS;
  OPEN_PASS(*plan)
  if (is_copying) {
    COPY_TILE(KEY, dst.keys, src.keys)
    if (CARRIES_VALUES) COPY_TILE(PAYLOAD, dst.values, src.values)
  }
  if (!is_sorting) return;

  KEY keys[ROWS];
  uint ranks[ROWS];
  LOAD_RUN(keys, src.keys + get_tile_start(), length, LAST_KEY)
  // With more bytes to a key, the L2 cache is better used to merge the scattered stores.
  if (!CARRIES_VALUES && sizeof(KEY) <= 4) prefetch_tile(src.keys + get_tile_start(), sizeof(KEY));
  rank_digits(ranks, keys, rows, pass, length == TILE && IS_NARROW_PASS(*plan, pass), &storage);
  const uint count = get_digit_count(&storage);

#if NVIDIA
  global ulong *status = tile_statuses + (size_t)get_tile_index() * RADIX + get_item();
  if (get_item() < RADIX && get_tile_index() > 0) store_tile_status(status, epoch, count);
#endif

  const uint first = stage_keys(ranks, keys, rows, count, pass, &storage);

#if NVIDIA
  uint start = 0, total;
  if (get_tile_index() == 0)
    start = group_scan(get_item() < RADIX ? counts[pass * RADIX + get_item()] : 0, &total, &storage.second_group);
  if (get_item() < RADIX) {
    if (get_tile_index() > 0) start = look_back_digit(status, epoch);
    store_tile_status(status, epoch + 1, start + count);
    storage.shifts[get_item()] = start - first;
  }
#else
  if (get_item() < RADIX) storage.shifts[get_item()] = starts[get_count_index(get_item())] - first;
#endif

  write_tile(dst, src, ranks, length, rows, pass, &storage);
}

// All the passes over a single tile. The keys start in src.
KERNEL sort_tile(ARRAYS_PARAMETERS(dst), ARRAYS_PARAMETERS(src), ulong n) {
  local sort_storage storage;
  // On the portable path each row has barriers, which some compilers miscompile under a condition.
  const uint length = n, rows = NVIDIA ? (length + GROUP - 1) / GROUP : ROWS;
  OPEN_ARRAYS(dst)
  OPEN_ARRAYS(src)
  if (get_item() < RADIX) storage.shifts[get_item()] = 0;

  for (uint pass = 0; pass < PASSES; pass++) {
    KEY keys[ROWS];
    uint ranks[ROWS];
    LOAD_RUN(keys, src.keys, length, LAST_KEY)
    rank_digits(ranks, keys, rows, pass, false, &storage);
    stage_keys(ranks, keys, rows, get_digit_count(&storage), pass, &storage);
    write_tile(dst, src, ranks, length, rows, pass, &storage);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    SWAP_ARRAYS(dst, src)
  }
}

#endif
