// How work is divided. Work-group g handles tile g: TILE consecutive elements,
// or fewer at the end. The host has defined:
//   SERIAL   1 on CPUs: a group is one work-item, which iterates over its tile
//   NVIDIA   1 where PTX is understood and a group may wait for earlier groups
//   GROUP    work-items in a group; unless SERIAL, a multiple of WARP
//   ROWS     packs that each work-item holds
//   PACK     elements in a pack, the unit of a wide load or store
//
// On a GPU a tile is ROWS rows of GROUP packs, and work-item w holds pack w of
// each row, so that neighbors touch neighboring memory.

// For this package's own code, where the built-in functions would be ambiguous for
// mixed types. expression.cl has those of a user's expression.
#undef min
#undef max
#define min(x, y) ((y) < (x) ? (y) : (x))
#define max(x, y) ((x) < (y) ? (y) : (x))

#define TILE (GROUP * ROWS * PACK)
#if LIMITS_REGISTERS // NVIDIA's compiler ignores the limit for a kernel with a required size
#define KERNEL kernel void
#else
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#endif

#define EACH_ROW(row) UNROLLED for (uint row = 0; row < ROWS; row++)
#define EACH_IN_PACK(k) UNROLLED for (uint k = 0; k < PACK; k++)

INLINE uint get_item(void) { return get_local_id(0); }
// In a group of one, PoCL 7.1 can run code twice after a conditional loop that depends only on the group's ID.
INLINE uint get_tile_index(void) { return SERIAL ? get_global_id(0) : get_group_id(0); }
INLINE uint get_tile_count(void) { return get_num_groups(0); }
INLINE ulong get_tile_start(void) { return (ulong)get_tile_index() * TILE; }
INLINE bool is_last_tile(void) { return get_tile_index() == get_tile_count() - 1; }

// How many of n elements fall in this group's tile.
INLINE uint get_tile_length(ulong n) {
  return is_last_tile() ? (uint)(n - get_tile_start()) : TILE;
}

// Where in the tile element k of this work-item's pack of a row lies.
INLINE uint get_position(uint row, uint k) { return (row * GROUP + get_item()) * PACK + k; }

// A pack moves in one access, as `pack_type`: a type of its full size. That is
// possible unless the tile is partial, or a view starts between two packs.
#define IS_PACK_ALIGNED(pack_type, tile, length) \
  ((length) == TILE && (size_t)(tile) % sizeof(pack_type) == 0)
#define PACK_OF(type, pack_type) union { pack_type bits; type elements[PACK]; }

// Fills rows[ROWS][PACK] from a tile. Positions past the end repeat the last
// element, so that an expression only ever sees real data.
#define LOAD_TILE(type, pack_type, rows, tile, length)                        \
  if (IS_PACK_ALIGNED(pack_type, tile, length)) {                                 \
    EACH_ROW(row) {                                                       \
      PACK_OF(type, pack_type) pack;                                          \
      pack.bits = ((global const pack_type *)(tile) + get_item())[row * GROUP];   \
      EACH_IN_PACK(k) rows[row][k] = pack.elements[k];                          \
    }                                                                     \
  } else {                                                                \
    EACH_ROW(row) EACH_IN_PACK(k)                                         \
      rows[row][k] = (tile)[min(get_position(row, k), (length) - 1)];         \
  }

// The tile may be one that was loaded. The barrier lets all read its last element first.
#define STORE_TILE(type, pack_type, rows, tile, length)                   \
  if ((length) < TILE) barrier(CLK_GLOBAL_MEM_FENCE);                     \
  if (IS_PACK_ALIGNED(pack_type, tile, length)) {                               \
    EACH_ROW(row) {                                                       \
      PACK_OF(type, pack_type) pack;                                           \
      EACH_IN_PACK(k) pack.elements[k] = rows[row][k];                          \
      ((global pack_type *)(tile) + get_item())[row * GROUP] = pack.bits;       \
    }                                                                     \
  } else {                                                                \
    EACH_ROW(row) EACH_IN_PACK(k)                                         \
      if (get_position(row, k) < (length)) (tile)[get_position(row, k)] = rows[row][k]; \
  }
