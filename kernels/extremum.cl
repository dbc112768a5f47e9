// ArgMin and ArgMax as a reduction to the least candidate: a rank, and then an index.
// A rank is the order of Min as an unsigned integer, with the bits of flip inverted.
// A NaN has rank 0, so both select it. extremum.go turns a rank back into a value.

INLINE T_BITS get_rank(T x, T_BITS flip) {
  const T_BITS bits = AS(T_BITS, x), sign_bit = (T_BITS)1 << (8 * sizeof(T) - 1);
#if T_FLOAT
  return x != x ? 0 : bits ^ (-(bits >> (8 * sizeof(T) - 1)) | sign_bit) ^ flip;
#else
  return bits ^ (T_SIGNED ? sign_bit : 0) ^ flip;
#endif
}

#if T_SIZE < 8
#define make_candidate(x, flip, index) upsample((uint)get_rank(x, flip), (uint)(index))
INLINE ulong select_candidate(ulong a, ulong b) { return b < a ? b : a; }
#else
#define make_candidate(x, flip, index) ((ulong2)(get_rank(x, flip), index))
INLINE ulong2 select_candidate(ulong2 a, ulong2 b) { return b.x < a.x | (b.x == a.x & b.y < a.y) ? b : a; }
#endif
