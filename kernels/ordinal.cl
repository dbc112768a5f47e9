// The order of numbers, which is that of Go's cmp.Compare or, if DESCENDING is 1, its reverse.
// A key is handled as its bits, so that moving it changes none of them.

#ifndef DESCENDING
#define DESCENDING 0
#endif

#define KEY T_BITS
#define SIGN_BIT ((KEY)((KEY)1 << (8 * sizeof(KEY) - 1)))
#define HIGHEST_KEY AS(KEY, (T)T_HIGHEST)

// A key that no other follows.
#if !DESCENDING
#define LAST_KEY HIGHEST_KEY
#elif T_FLOAT
#define LAST_KEY ((KEY)~SIGN_BIT) // a NaN
#else
#define LAST_KEY AS(KEY, (T)T_LOWEST)
#endif

// Maps keys to unsigned integers in the same order, and LAST_KEY to all ones.
// Both zeros get one number, and so do all NaNs.
INLINE KEY get_ordinal(KEY key) {
#if NVIDIA && T_FLOAT && T_SIZE == 4
  // The subtraction gives +0 for both zeros and 0x7fffffff for every NaN, which saves
  // five integer instructions. It keeps subnormal numbers.
  uint negated;
  __asm__ volatile("{ .reg .f32 x; mov.b32 x, %1; sub.rn.f32 x, 0f00000000, x; mov.b32 %0, x; }" : "=r"(negated) : "r"(key));
  const uint ordinal = negated ^ (~((int)negated >> 31) & ~SIGN_BIT);
  return DESCENDING ? ~ordinal : ordinal + ~(SIGN_BIT | HIGHEST_KEY);
#else
#if T_FLOAT
  const KEY magnitude = key & ~SIGN_BIT;
  const KEY ordinal = magnitude > HIGHEST_KEY ? 0 : (key & SIGN_BIT ? -magnitude : magnitude) + ~HIGHEST_KEY;
#else
  const KEY ordinal = T_SIGNED ? key ^ SIGN_BIT : key;
#endif
  return DESCENDING ? ~ordinal : ordinal;
#endif
}
