// The element type, and the operations behind Add, Mul, Min and Max.
//
// The host has declared the type T, and has defined:
//   T_NAME, T_SIZE       its name, for pasting, and its size in bytes
//   T_NUMBER, T_COMPLEX  1 for a scalar; 1 for a vector that holds a complex number
//   T_FLOAT              1 for float, double and their vectors
// and, unless T is a struct:
//   T_BITS               the unsigned integer type of the same form
//   T_SIGNED             1 unless that is T
//   T_LOWEST, T_HIGHEST  the ends of a component's range; infinities for floats

// Arithmetic on complex numbers, which are vectors of a real and an imaginary part.
#define complex_mul(u, v) ({ const __auto_type u_ = (u); const __auto_type v_ = (v); \
  (__typeof__(u_))(u_.x * v_.x - u_.y * v_.y, u_.x * v_.y + u_.y * v_.x); })
#define complex_conj(z) ({ const __auto_type z_ = (z); (__typeof__(z_))(z_.x, -z_.y); })

#if T_COMPLEX
#define T_ONE ((T)(1, 0))
#define MULTIPLY complex_mul
#else
#define T_ONE 1
#define MULTIPLY(a, b) ((a) * (b))
#endif

// OPERATIONS defines the four for V, which is T or a vector of T. BITS is the
// unsigned type of V's form, and CAST converts between V and the unsigned WIDE.
#if T_FLOAT

// As in Go, NaN propagates and -0 is below +0; fmin and fmax guarantee neither.
// Equal numbers can differ only in the sign of zero, which the bit operation picks.
#define OPERATIONS(suffix, V, BITS, WIDE, CAST)                                     \
  INLINE V add_values##suffix(V a, V b) { return a + b; }                                 \
  INLINE V multiply_values##suffix(V a, V b) { return MULTIPLY(a, b); }                       \
  INLINE V select_minimum##suffix(V a, V b) {                                                \
    return a < b ? a : b < a ? b : a == b ? AS(V, AS(BITS, a) | AS(BITS, b)) : (V)(NAN); \
  }                                                                                 \
  INLINE V select_maximum##suffix(V a, V b) {                                             \
    return a > b ? a : b > a ? b : a == b ? AS(V, AS(BITS, a) & AS(BITS, b)) : (V)(NAN); \
  }

#else

// Signed overflow is undefined in OpenCL C. Unsigned arithmetic wraps, as Go's does.
#define OPERATIONS(suffix, V, BITS, WIDE, CAST)                                       \
  INLINE V add_values##suffix(V a, V b) { return CAST(V, CAST(WIDE, a) + CAST(WIDE, b)); }  \
  INLINE V multiply_values##suffix(V a, V b) { return CAST(V, CAST(WIDE, a) * CAST(WIDE, b)); } \
  INLINE V select_minimum##suffix(V a, V b) { return a < b ? a : b; }                          \
  INLINE V select_maximum##suffix(V a, V b) { return a > b ? a : b; }

#endif

#define CONVERT(type, x) ((type)(x))
#if T_NUMBER
OPERATIONS(, T_NAME, T_BITS, ulong, CONVERT)
#elif defined(T_BITS)
OPERATIONS(, T_NAME, T_BITS, T_BITS, AS)
#endif
