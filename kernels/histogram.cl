// The bins of accumulate.cl for Histogram. Input a has the samples, of which those from lowest to
// highest are counted. REAL, if defined, is the type in which float samples are computed.

#define GET_CONTRIBUTION(b) 1
#define ON_NO_BIN(index) (void)0

#ifdef REAL

#define BINNING_PARAMETERS REAL lowest, REAL highest, REAL width, REAL reciprocal
#define GET_BIN(a) get_bin(a, bin_count, lowest, highest, width, reciprocal)

// reciprocal is a little below 1/width, so the estimate is the quotient's floor or one less.
INLINE uint get_bin(REAL x, uint bin_count, BINNING_PARAMETERS) {
  const bool is_counted = lowest <= x && x <= highest;
  const REAL scaled = is_counted ? (x - lowest) * bin_count : 0;
  const REAL estimate = floor(scaled * reciprocal);
  const uint bin = (uint)estimate + (fma(-estimate, width, scaled) >= width);
  return is_counted ? min(bin, bin_count - 1) : UINT_MAX;
}

#else

// An integer's bin is the integer part of distance*scale + origin, where distance is from lowest, as
// an unsigned integer of DISTANCE_WORDS 32-bit words. scale and origin are fixed-point numbers, low
// word first, with a fraction of twice as many. span is the distance of the highest sample.
#define DISTANCE_WORDS (sizeof(A_TYPE) == 8 ? 2 : 1)
#define FIXED_WORDS (2 * DISTANCE_WORDS + 1)
#define BINNING_PARAMETERS ulong lowest, ulong span, uint8 scale, uint8 origin
#define GET_BIN(a) get_bin(a, bin_count, lowest, span, scale, origin)

INLINE uint get_bin(A_TYPE x, uint bin_count, BINNING_PARAMETERS) {
  const ulong distance = DISTANCE_WORDS == 1 ? (uint)x - (uint)lowest : (ulong)x - lowest;
  const uint factor[5] = {scale.s0, scale.s1, scale.s2, scale.s3, scale.s4};
  uint sum[5] = {origin.s0, origin.s1, origin.s2, origin.s3, origin.s4};
  UNROLLED for (uint i = 0; i < DISTANCE_WORDS; i++) {
    ulong carry = 0;
    UNROLLED for (uint j = i; j < FIXED_WORDS; j++) {
      carry += (ulong)(uint)(distance >> (32 * i)) * factor[j - i] + sum[j];
      sum[j] = carry, carry >>= 32;
    }
  }
  const bool is_counted = DISTANCE_WORDS == 1 ? (uint)distance <= (uint)span : distance <= span;
  return is_counted ? min(sum[FIXED_WORDS - 1], bin_count - 1) : UINT_MAX;
}

#endif
