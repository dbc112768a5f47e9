// Scans across a work-group, in order, with any associative operator. The host
// has defined SUM, the type that is scanned, combine(a, b) and get_identity().

#if !SERIAL

#if !NVIDIA && SUM_IS_BYTE
// llvmpipe miscompiles a choice that has an 8-bit constant. The offset is always 0.
#define get_identity() ((SUM)(get_identity() + (int)get_global_offset(0)))
#endif

// A warp is 32 consecutive work-items. Only NVIDIA's are taken to be more than that.
#define WARP 32
#define WARPS (GROUP / WARP)

INLINE uint get_lane(void) { return get_item() % WARP; }
INLINE uint get_warp(void) { return get_item() / WARP; }

// A gap after every 32 slots keeps work-items that step through neighboring
// runs of slots on different memory banks.
#define PADDED_INDEX(slot) ((slot) + (slot) / 32)

typedef struct {
  SUM warps[WARPS];
#if !NVIDIA
  SUM items[PADDED_INDEX(GROUP)];
#endif
} group_storage;

#if NVIDIA

// A sum as the 32-bit words that shuffles and tile statuses hold.
#define SUM_WORD_COUNT ((sizeof(SUM) + 3) / 4)
typedef union { uint words[SUM_WORD_COUNT]; SUM sum; } sum_words;

// The x of another lane. The whole warp must call this together.
INLINE SUM shuffle_from_lane(SUM x, uint source) {
  sum_words u = {{0}};
  u.sum = x;
  UNROLLED for (uint w = 0; w < SUM_WORD_COUNT; w++)
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(u.words[w]) : "r"(source));
  return u.sum;
}

INLINE SUM warp_inclusive_scan(SUM x) {
  UNROLLED for (uint step = 1; step < WARP; step *= 2) {
    SUM earlier = shuffle_from_lane(x, get_lane() - step);
    if (get_lane() >= step) x = combine(earlier, x);
  }
  return x;
}

// Returns the sum of the earlier lanes, and leaves each warp's total in storage.
INLINE SUM scan_warps(SUM x, local group_storage *storage) {
  x = warp_inclusive_scan(x);
  if (get_lane() == WARP - 1) storage->warps[get_warp()] = x;
  x = shuffle_from_lane(x, get_lane() - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  return get_lane() == 0 ? get_identity() : x;
}

#else

INLINE SUM scan_warps(SUM x, local group_storage *storage) {
  storage->items[PADDED_INDEX(get_item())] = x;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_item() < WARPS) {
    local SUM *run = storage->items + PADDED_INDEX(get_item() * WARP);
    SUM sum = get_identity();
    for (uint l = 0; l < WARP; l++) {
      SUM next = combine(sum, run[l]);
      run[l] = sum;
      sum = next;
    }
    storage->warps[get_item()] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return storage->items[PADDED_INDEX(get_item())];
}

#endif

// Returns the sum of x over the earlier work-items, and sets total to the sum
// over all. A barrier must pass before storage is used again.
INLINE SUM group_scan(SUM x, SUM *total, local group_storage *storage) {
  SUM in_warp = scan_warps(x, storage);
  SUM before = get_identity(), sum = get_identity();
  UNROLLED for (uint w = 0; w < WARPS; w++) {
    if (w == get_warp()) before = sum;
    sum = combine(sum, storage->warps[w]);
  }
  *total = sum;
  return combine(before, in_warp);
}

typedef struct {
#if !NVIDIA
  volatile // PoCL 7.1 would load a sum again after a barrier, when it has been overwritten
#endif
  SUM packs[PADDED_INDEX(GROUP * ROWS)];
  group_storage group;
} tile_storage;

// Given a sum for each of this work-item's packs, replaces it with the sum over
// the tile's earlier packs, and returns the tile's total.
INLINE SUM tile_scan(SUM sums[ROWS], local tile_storage *storage) {
  // The packs of one work-item lie a row apart. Redistribute the sums, so
  // that each work-item has consecutive ones.
  EACH_ROW(row) storage->packs[PADDED_INDEX(row * GROUP + get_item())] = sums[row];
  barrier(CLK_LOCAL_MEM_FENCE);
  SUM sum = get_identity(), total;
  EACH_ROW(j) {
    sums[j] = sum;
    sum = combine(sum, storage->packs[PADDED_INDEX(get_item() * ROWS + j)]);
  }
  SUM before = group_scan(sum, &total, &storage->group);
  EACH_ROW(j) storage->packs[PADDED_INDEX(get_item() * ROWS + j)] = combine(before, sums[j]);
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ROW(row) sums[row] = storage->packs[PADDED_INDEX(row * GROUP + get_item())];
  return total;
}

#endif
