// How a tile obtains the sum of all the tiles before it: its carry.
//
// On NVIDIA's GPUs, groups start in the order of their numbers and a started
// group keeps running, so a group may wait for earlier ones and the data is read
// once. OpenCL guarantees neither. Elsewhere, earlier launches have left the
// carries in an array, as they have for a variant that defines NO_LOOK_BACK.

#if NVIDIA && !NO_LOOK_BACK
#define LOOK_BACK 1

// Groups publish tile statuses in a global buffer. A status is a 32-bit value and an
// epoch in one word, so it needs no fence. Each launch has new epochs, so the
// buffer needs no clearing.
#define CARRY_PARAMETERS global ulong *tile_statuses, uint epoch
#define PUBLISH_TOTAL(total) store_total(total, tile_statuses, epoch)
#define CARRY(total, shared) compute_carry(total, shared, tile_statuses, epoch)

INLINE void store_tile_status(global ulong *address, uint epoch, uint value) {
  __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"((ulong)address), "l"(upsample(epoch, value)));
}

INLINE ulong load_tile_status(global ulong *address) {
  ulong status;
  __asm__ volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(status) : "l"((ulong)address));
  return status;
}

INLINE uint get_epoch(ulong status) { return status >> 32; }

// A group that waits has no loads in flight. To keep the memory busy, it first has
// the tile that lies PREFETCH_DISTANCE bytes ahead prefetched into the L2 cache, for a later group.
INLINE void prefetch_tile(global const void *tile, uint element_size) {
  const uint line = 128, tile_bytes = TILE * element_size, tiles = PREFETCH_DISTANCE / tile_bytes;
  if (get_tile_index() + tiles + 1 >= get_tile_count()) return;
  for (uint index = get_item() * line; index < tile_bytes; index += GROUP * line)
    __asm__ volatile("prefetch.global.L2 [%0];" : : "l"((ulong)tile + tiles * tile_bytes + index));
}

// The status buffer holds a tree with 32 children to a node, level by level. Level 0 has
// the total of each tile, level 1 of each 32 tiles, and so on. A tile's carry is
// the sum of the earlier siblings of it and of its ancestors. Unlike the usual
// look-back, which stops wherever it meets a finished tile, this groups the terms
// in the same way on every run, and rounding errors grow only with the height.
#define LEVELS 5

INLINE void store_node(global ulong *node, uint epoch, SUM sum) {
  sum_words u = {{0}};
  u.sum = sum;
  UNROLLED for (uint w = 0; w < SUM_WORD_COUNT; w++) store_tile_status(node + w, epoch, u.words[w]);
}

// Whether the node has been published; if so, sum is its value.
INLINE bool load_node(global ulong *node, uint epoch, SUM *sum) {
  sum_words u = {{0}};
  bool published = true;
  UNROLLED for (uint w = 0; w < SUM_WORD_COUNT; w++) {
    ulong status = load_tile_status(node + w);
    published &= get_epoch(status) == epoch;
    u.words[w] = (uint)status;
  }
  *sum = u.sum;
  return published;
}

// Publishes the tile's total. Every tile must.
INLINE void store_total(SUM total, CARRY_PARAMETERS) {
  if (get_item() == 0) store_node(tile_statuses + get_tile_index() * SUM_WORD_COUNT, epoch, total);
}

// Whether the tile is the last under its parent, and so has to look back to publish it.
INLINE bool is_last_child(void) { return get_tile_index() % WARP == WARP - 1; }

// The address of the node with that index at level h.
INLINE global ulong *get_node_address(global ulong *tile_statuses, uint h, uint node) {
  UNROLLED for (uint below = 0; below < h; below++) node += ((get_tile_count() >> (5 * below)) / WARP + 1) * WARP;
  return tile_statuses + node * SUM_WORD_COUNT;
}

// Returns the carry, and publishes the nodes that this tile closes. One warp calls it.
INLINE SUM look_back(SUM total, CARRY_PARAMETERS) {
#define ANCESTOR(h) (get_tile_index() >> (5 * h))
#define READ_SIBLING(h) load_node(get_node_address(tile_statuses, h, ANCESTOR(h) / WARP * WARP + get_lane()), epoch, &sibling[h])

  // Lane l fetches child l at each level. All levels are loaded at once: the upper
  // ones have mostly been published long ago.
  SUM sibling[LEVELS];
  bool published[LEVELS];
  UNROLLED for (uint h = 0; h < LEVELS; h++) {
    sibling[h] = get_identity();
    published[h] = get_lane() >= ANCESTOR(h) % WARP || READ_SIBLING(h);
  }

  SUM before = get_identity();
  bool is_last = true;
  UNROLLED for (uint h = 0; h < LEVELS; h++) {
    // Publish before waiting at this level, or each node would wait for the one before it.
    if (h > 0 && is_last && get_lane() == 0)
      store_node(get_node_address(tile_statuses, h, ANCESTOR(h)), epoch, combine(before, total));
    is_last &= ANCESTOR(h) % WARP == WARP - 1;
    if (ANCESTOR(h) % WARP > 0) {
      while (!published[h]) {
        published[h] = READ_SIBLING(h);
      }
      before = combine(shuffle_from_lane(warp_inclusive_scan(sibling[h]), WARP - 1), before);
    }
  }
  return before;
}

// Returns the carry to every work-item, after a barrier. The tile has published its total.
INLINE SUM compute_carry(SUM total, local SUM *shared, CARRY_PARAMETERS) {
  if (get_warp() == 0) {
    // Polling before the earlier tiles have published delays their stores to the same cache lines.
    if (get_tile_index() >= 2 * WARP) __asm__ volatile("nanosleep.u32 1000;");
    SUM before = look_back(total, tile_statuses, epoch);
    if (get_lane() == 0) *shared = before;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return *shared;
}

#else
#define LOOK_BACK 0

// carries holds an exclusive scan of the tiles' totals, or is NULL for a single tile.
#define CARRY_PARAMETERS global const SUM *carries, uint unused_epoch
#define CARRY(total, shared) (get_tile_count() == 1 ? get_identity() : carries[get_tile_index()])
#define PUBLISH_TOTAL(total)
#define prefetch_tile(tile, element_size) (void)0

#endif
