// Running sums of the input, with or without each element itself. A work-item
// writes only elements that it has read itself, so dst may be the input.
// BUILT_IN, if defined, names the operator among the OPERATIONS of element.cl.

#if SERIAL

#ifdef BUILT_IN

// Sixteen elements are scanned at a time, in a vector register.
#define LANES 16
#define VECTOR T16
OPERATIONS(_lanes, VECTOR, PASTE(T_BITS, LANES), PASTE(T_BITS, LANES), AS)
#define combine_lanes PASTE(BUILT_IN, _lanes)
#define load_lanes(from) (((global const unaligned_vector *)(from))->lanes)
#define store_lanes store16

INLINE SUM get_last_lane(VECTOR x) { return x.sf; }

// Moves each lane up by one, and the identity into the first.
INLINE VECTOR shift_lanes(VECTOR x) {
  x = x.s00123456789abcde;
  x.s0 = get_identity();
  return x;
}

INLINE VECTOR scan_lanes(VECTOR x) {
  const VECTOR none = (VECTOR)(get_identity());
  VECTOR earlier;
#define STEP(shifted, vacated) \
  earlier = x.shifted, earlier.vacated = none.vacated, x = combine_lanes(earlier, x)
  x = combine_lanes(shift_lanes(x), x);
  STEP(s010123456789abcd, s01);
  STEP(s01230123456789ab, s0123);
  STEP(s0123456701234567, lo);
  return x;
}

#else

// A user's operator is written for scalars.
#define LANES 1
#define VECTOR SUM
#define combine_lanes combine
#define load_lanes(from) (*(from))
#define store_lanes(x, to, is_non_temporal) (*(to) = (x))
#define get_last_lane(x) (x)
#define shift_lanes(x) get_identity()
#define scan_lanes(x) (x)

#endif

// Sums are kept for each block of vectors and each run of blocks, so that no
// chain of additions is longer than 64.
#define BLOCK (64 * LANES)
#define RUN (64 * BLOCK)

KERNEL scan(global SUM *dst, ulong dst_offset, uint exclusive, CARRY_PARAMETERS,
            ulong n INPUT_PARAMETERS) {
  const size_t length = get_tile_length(n), in_vectors = length - length % LANES;
  dst += dst_offset + get_tile_start();
  OPEN_INPUTS

  const bool is_non_temporal = IS_NON_TEMPORAL;
  const SUM before_tile = CARRY(0, 0);
  SUM before_run = before_tile, in_tile = get_identity(), in_run = get_identity();
  for (size_t start = 0; start < in_vectors; start += BLOCK) {
    const VECTOR before_block = (VECTOR)(combine(before_run, in_run));
    VECTOR in_block = (VECTOR)(get_identity());
    for (size_t index = start; index < min(start + BLOCK, in_vectors); index += LANES) {
      VECTOR x = scan_lanes(load_lanes(&INPUT(a)));
      VECTOR sums = combine_lanes(in_block, exclusive ? shift_lanes(x) : x);
      store_lanes(combine_lanes(before_block, sums), dst + index, is_non_temporal);
      in_block = combine_lanes(in_block, (VECTOR)(get_last_lane(x)));
    }
    in_run = combine(in_run, get_last_lane(in_block));
    if ((start + BLOCK) % RUN == 0) {
      in_tile = combine(in_tile, in_run);
      before_run = combine(before_tile, in_tile);
      in_run = get_identity();
    }
  }
  if (is_non_temporal) fence_non_temporal_stores();

  SUM sum = combine(before_run, in_run);
  for (size_t index = in_vectors; index < length; index++) {
    SUM next = combine(sum, INPUT(a));
    dst[index] = exclusive ? sum : next;
    sum = next;
  }
}

#else

KERNEL scan(global SUM *dst, ulong dst_offset, uint exclusive, CARRY_PARAMETERS,
            ulong n INPUT_PARAMETERS) {
  local tile_storage storage;
  local SUM shared;
  const uint length = get_tile_length(n);
  dst += dst_offset + get_tile_start();
  OPEN_INPUTS
  PREFETCH_INPUTS

  // Whatever lies past the end affects only sums that are not stored.
  SUM sums[ROWS];
  EACH_ROW(row) {
    SUM sum = get_identity();
    EACH_IN_PACK(k) {
      const SUM next = k == 0 ? INPUT(a) : combine(sum, INPUT(a));
      INPUT(a) = exclusive ? sum : next;
      sum = next;
    }
    sums[row] = sum;
  }
  const SUM total = tile_scan(sums, &storage);
  PUBLISH_TOTAL(total);
  const SUM before_tile = CARRY(total, &shared);

  EACH_ROW(row) {
    const SUM before_pack = combine(before_tile, sums[row]);
    EACH_IN_PACK(k) INPUT(a) = combine(before_pack, INPUT(a));
  }
  STORE_TILE(SUM, SUM_PACK, rows_a, dst, length)
}

#endif
