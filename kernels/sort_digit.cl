// What both radix sorts share. Keys are sorted by one 8-bit digit at a time,
// lowest first; each pass is stable and moves the keys to the other of two arrays.
// A_TYPE, if defined, is an unsigned type of the size of the value that accompanies a key.

#ifdef A_TYPE
#define CARRIES_VALUES 1
#define PAYLOAD A_TYPE
#else
#define CARRIES_VALUES 0
#define PAYLOAD uchar
#endif

#define RADIX 256
#define PASSES ((uint)sizeof(KEY))

INLINE uint get_digit(KEY key, uint pass) { return (uint)(get_ordinal(key) >> (8 * pass)) % RADIX; }

// The keys and values that a pass reads, or those that it writes.
typedef struct {
  global KEY *keys;
  global PAYLOAD *values;
} sort_arrays;

#define ARRAYS_PARAMETERS(name)                        \
  global KEY *name##_keys, ulong name##_keys_offset,   \
  global PAYLOAD *name##_values, ulong name##_values_offset
#define OPEN_ARRAYS(name)                              \
  sort_arrays name;                                    \
  name.keys = name##_keys + name##_keys_offset;        \
  name.values = name##_values + name##_values_offset;
#define SWAP_ARRAYS(first, second) { const sort_arrays swapped = first; first = second; second = swapped; }

// The low byte of the plan has a bit for each pass in whose digit the keys differ, and the next
// byte one for each in which they differ above the digit's low NARROW_BITS. The first count
// sets the plan, and the host, which does not wait for it, launches every pass.
#define NARROW_BITS 4
#define IS_NARROW_PASS(plan, pass) (!((plan) >> (8 + (pass)) & 1))

// Returns the part of the plan for the bits in which some ordinals differ.
INLINE uint get_varying_passes(KEY varying_bits) {
  uint passes = 0;
  UNROLLED for (uint pass = 0; pass < PASSES; pass++) {
    const uint digit_bits = (uchar)(varying_bits >> (8 * pass));
    passes |= ((uint)(digit_bits != 0) | (uint)(digit_bits >> NARROW_BITS != 0) << 8) << pass;
  }
  return passes;
}

// Opens dst and src, which are those of the first pass, as those of this one. If the plan has
// an odd number of passes, the first that it omits copies, so that the keys end where they began.
// The only pass over bytes always sorts, since the host has copied them.
#define OPEN_PASS(plan)                                                                       \
  OPEN_ARRAYS(dst)                                                                            \
  OPEN_ARRAYS(src)                                                                            \
  const uint sorting_passes = PASSES == 1 ? 1 : (plan) % 256;                                        \
  const uint moving_passes = popcount(sorting_passes) % 2 ? sorting_passes | (sorting_passes + 1) : sorting_passes;              \
  if (popcount(moving_passes & ((1u << pass) - 1)) % 2) SWAP_ARRAYS(dst, src)                        \
  const bool is_sorting = sorting_passes >> pass & 1, is_copying = !is_sorting && moving_passes >> pass & 1;

// Without NVIDIA's look-back, each pass starts by counting the digits of every tile.
// In this order, an exclusive scan of the counts gives the output index of a tile's
// first key with each digit.
INLINE size_t get_count_index(uint digit) { return (size_t)digit * get_tile_count() + get_tile_index(); }

// The first pass counts before there is a plan.
#define OPEN_COUNTING_PASS OPEN_PASS(pass == 0 ? 1 : *plan)
