// The radix sort for GPUs, first half: the order of a tile's keys by one digit.
//
// Each warp holds a run of the tile, as ROWS rows of WARP consecutive keys, and
// counts its digits row by row. Work-item d then handles digit d, so a group
// has at least RADIX work-items.

#if !SERIAL

typedef struct {
  union {
    KEY keys[TILE];
    PAYLOAD values[TILE];
    // For each warp and digit, the lanes that have that digit in the current row.
    uint lanes[WARPS][RADIX];
  } stage;
  ushort warp_counts[WARPS][RADIX];
  // Added to a key's index in the sorted tile, gives its index in the output.
  uint shifts[RADIX];
  group_storage group, second_group;
} sort_storage;

// A tile may use fewer than ROWS rows, if it is short and the only one.
#define EACH_USED_ROW(row) EACH_ROW(row) if (row < rows)

INLINE uint get_run_position(uint row, uint rows) { return (get_warp() * rows + row) * WARP + get_lane(); }

#if NVIDIA
#define WARP_BARRIER() __asm__ volatile("bar.warp.sync -1;" : : : "memory")
#else
#define WARP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// Returns a bit for each lane of the warp that has the same digit. The digits differ only in their low bit_count bits.
INLINE uint match_digit(uint digit, uint bit_count, local sort_storage *storage) {
#if NVIDIA
  // A vote on each bit is faster than match.any, which takes a step for each distinct value.
  uint lanes = ~0u;
  UNROLLED for (uint bit = 1; bit < 1u << bit_count; bit *= 2) {
    uint matching_lanes;
    __asm__ volatile("{ .reg .pred set;"
                 "  and.b32 %0, %1, %2;"
                 "  setp.ne.u32 set, %0, 0;"
                 "  vote.sync.ballot.b32 %0, set, -1;"
                 "  @!set not.b32 %0, %0; }"
                 : "=r"(matching_lanes) : "r"(digit), "r"(bit));
    lanes &= matching_lanes;
  }
  return lanes;
#else
  atomic_or(&storage->stage.lanes[get_warp()][digit], 1u << get_lane());
  WARP_BARRIER();
  return storage->stage.lanes[get_warp()][digit];
#endif
}

// Sets ranks[row] to the number of earlier keys in the warp's run with the same digit.
INLINE void rank_rows(uint ranks[ROWS], const KEY keys[ROWS], uint rows, uint pass, uint bit_count,
                      local sort_storage *storage) {
  local ushort *counts = storage->warp_counts[get_warp()];
  EACH_USED_ROW(row) {
    const uint digit = get_digit(keys[row], pass);
    const uint lanes = match_digit(digit, bit_count, storage);
    ranks[row] = counts[digit] + popcount(lanes & ((1u << get_lane()) - 1));
    WARP_BARRIER();
    if (lanes >> get_lane() == 1) { // the last lane with this digit
      counts[digit] = ranks[row] + 1;
      if (!NVIDIA) storage->stage.lanes[get_warp()][digit] = 0;
    }
    WARP_BARRIER();
  }
}

// Sets ranks as rank_rows does, and leaves each warp's totals in warp_counts. is_narrow says that the
// digits differ only in their low NARROW_BITS.
INLINE void rank_digits(uint ranks[ROWS], const KEY keys[ROWS], uint rows, uint pass, bool is_narrow,
                        local sort_storage *storage) {
  UNROLLED for (uint j = 0; j < RADIX; j += WARP) {
    storage->warp_counts[get_warp()][j + get_lane()] = 0;
    if (!NVIDIA) storage->stage.lanes[get_warp()][j + get_lane()] = 0;
  }
  WARP_BARRIER();

  if (NVIDIA && is_narrow) rank_rows(ranks, keys, rows, pass, NARROW_BITS, storage);
  else rank_rows(ranks, keys, rows, pass, 8, storage);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// How many of the tile's keys have this work-item's digit.
INLINE uint get_digit_count(local sort_storage *storage) {
  uint count = 0;
  if (get_item() < RADIX) UNROLLED for (uint w = 0; w < WARPS; w++) count += storage->warp_counts[w][get_item()];
  return count;
}

// Turns the ranks into indexes in the sorted tile, and stages the keys there. A
// barrier must pass before they are read. Returns the index of the first key
// with this work-item's digit.
INLINE uint stage_keys(uint ranks[ROWS], const KEY keys[ROWS], uint rows, uint count, uint pass,
                       local sort_storage *storage) {
  uint total;
  const uint first = group_scan(count, &total, &storage->group);
  if (get_item() < RADIX) {
    uint index = first;
    UNROLLED for (uint w = 0; w < WARPS; w++) {
      const uint in_warp = storage->warp_counts[w][get_item()];
      storage->warp_counts[w][get_item()] = index;
      index += in_warp;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  EACH_USED_ROW(row) ranks[row] += storage->warp_counts[get_warp()][get_digit(keys[row], pass)];
  EACH_USED_ROW(row) storage->stage.keys[ranks[row]] = keys[row];
  return first;
}

#endif
