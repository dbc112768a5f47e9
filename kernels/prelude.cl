// The macros that open every program.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))
#define PASTE_TOKENS(x, y) x##y
#define PASTE(x, y) PASTE_TOKENS(x, y)
#define AS(type, x) PASTE(as_, type)(x)

// Private arrays stay in registers only if the loops over them are unrolled.
#define UNROLLED _Pragma("unroll")
