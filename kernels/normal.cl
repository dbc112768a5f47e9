// The Box-Muller transform in T, which is float or double.
//
// The built-in logarithm, square root and sine differ between devices, and so does the division
// of floats. This file uses only addition, multiplication and fma, which are correctly rounded
// everywhere, so that its results have the same bits on every device.

#pragma OPENCL FP_CONTRACT OFF

#if T_SIZE == 4
#define MANTISSA_BITS 23
#define LOG_TERMS 5
#define SINE_TERMS 5
#define RECIPROCAL_STEPS 2
#define ROOT_STEPS 1
#define WORD_UNIT 0x1p-32f
#define CONSTANT(name) name##_F
#else
#define MANTISSA_BITS 52
#define LOG_TERMS 10
#define SINE_TERMS 9
#define RECIPROCAL_STEPS 4
#define ROOT_STEPS 3
#define WORD_UNIT 0x1p-64
#define CONSTANT(name) name
#endif
#define SIGNED_BITS PASTE(SIGNED_, T_SIZE)
#define SIGNED_4 int
#define SIGNED_8 long
#define ONE_BITS AS(T_BITS, (T)1)

// The coefficients of Taylor series in x*x: of 4 atanh(x)/x, sin(x)/x and cos(x).
#define INVERSE(n) ((T)1 / (T)(n))
#define ATANH_SERIES {4, 4 * INVERSE(3), 4 * INVERSE(5), 4 * INVERSE(7), 4 * INVERSE(9), 4 * INVERSE(11), 4 * INVERSE(13), \
                      4 * INVERSE(15), 4 * INVERSE(17), 4 * INVERSE(19)}
#define SINE_SERIES {1, INVERSE(-6), INVERSE(120), INVERSE(-5040), INVERSE(362880), INVERSE(-39916800), \
                     INVERSE(6227020800), INVERSE(-1307674368000), INVERSE(355687428096000)}
#define COSINE_SERIES {1, INVERSE(-2), INVERSE(24), INVERSE(-720), INVERSE(40320), INVERSE(-3628800), \
                       INVERSE(479001600), INVERSE(-87178291200), INVERSE(20922789888000)}
#define EVALUATE_SERIES(series, term_count, square) ({                          \
  const T coefficients[] = series;                                              \
  T sum = coefficients[term_count - 1];                                         \
  UNROLLED for (int k = term_count - 2; k >= 0; k--) sum = fma(sum, square, coefficients[k]); \
  sum;                                                                          \
})

// Returns -2 ln(u), for a normal number u in (0, 1].
INLINE T get_squared_radius(T u) {
  // u = 2^exponent * m, with m between sqrt(1/2) and sqrt(2).
  const SIGNED_BITS exponent = (SIGNED_BITS)(AS(T_BITS, u) - AS(T_BITS, CONSTANT(M_SQRT1_2))) >> MANTISSA_BITS;
  const T m = AS(T, AS(T_BITS, u) - ((T_BITS)exponent << MANTISSA_BITS));

  // ln(m) = 2 atanh((m-1) / (m+1)). Newton's method gives the reciprocal, from a line that is within 2% of it.
  T reciprocal = fma(m, (T)-0.2391f, (T)0.7463f);
  UNROLLED for (uint step = 0; step < RECIPROCAL_STEPS; step++) reciprocal = fma(fma(-(m + 1), reciprocal, (T)1), reciprocal, reciprocal);
  const T s = (m - 1) * reciprocal;
  return fabs(fma((T)(int)exponent, 2 * CONSTANT(M_LN2), s * EVALUATE_SERIES(ATANH_SERIES, LOG_TERMS, s * s)));
}

// Newton's method on 1/sqrt(x). Halving and negating the exponent gives a start within 4% of it.
INLINE T get_square_root(T x) {
  const T_BITS bias = ONE_BITS + ONE_BITS / 2 - (((T_BITS)1 << MANTISSA_BITS) / 1024 * 69);
  T inverse = AS(T, bias - (AS(T_BITS, x) >> 1));
  const T half_x = x * (T)0.5f;
  UNROLLED for (uint step = 0; step < ROOT_STEPS; step++) inverse = fma(fma(-(half_x * inverse), inverse, (T)0.5f), inverse, inverse);

  // The last step is of third order: sqrt(x) = root / sqrt(1 - error).
  const T root = x * inverse, error = fma(-root, inverse, (T)1);
  return fma(root * error, fma(error, (T)0.375f, (T)0.5f), root);
}

// Sets pair to r*cos(angle) and r*sin(angle). With both integers as fractions of their range,
// r is sqrt(-2 ln(radial + half a unit)), and the angle is angular turns.
INLINE void transform_to_normal(T pair[2], T_BITS radial, T_BITS angular) {
  const T radius = get_square_root(get_squared_radius(fma((T)radial, WORD_UNIT, WORD_UNIT * (T)0.5f)));

  // The angle is a number of quarter turns, and x, which is at most an eighth of a turn either way.
  const uint quarters = (angular + ((T_BITS)1 << (8 * T_SIZE - 3))) >> (8 * T_SIZE - 2);
  const T x = (T)(SIGNED_BITS)(angular << 2) * (CONSTANT(M_PI_2) * WORD_UNIT);
  const T sine = x * EVALUATE_SERIES(SINE_SERIES, SINE_TERMS, x * x), cosine = EVALUATE_SERIES(COSINE_SERIES, SINE_TERMS, x * x);
  const T signed_radius = quarters & 2 ? -radius : radius;
  pair[0] = signed_radius * (quarters & 1 ? -sine : cosine);
  pair[1] = signed_radius * (quarters & 1 ? cosine : sine);
}
