// Constant expressions that classify a type. This text follows the user's program, after
// an #undef of every identifier in it, so the program's macros do not affect it. The
// prefix ccl_probe_ is replaced by one that is unique to the program.

#define ccl_probe_is(T, U) __builtin_types_compatible_p(T, U)

#define ccl_probe_declare_vectors(S, name) \
    typedef S name##1; \
    typedef S name##2 __attribute__((ext_vector_type(2))); \
    typedef S name##3 __attribute__((ext_vector_type(3))); \
    typedef S name##4 __attribute__((ext_vector_type(4))); \
    typedef S name##8 __attribute__((ext_vector_type(8))); \
    typedef S name##16 __attribute__((ext_vector_type(16)));

// 16 * width + scalar if T is that scalar or a vector of it, and otherwise 0.
#define ccl_probe_match(T, name, scalar) ( \
    __builtin_types_compatible_p(T, name##1) ? 16 + scalar : \
    __builtin_types_compatible_p(T, name##2) ? 32 + scalar : \
    __builtin_types_compatible_p(T, name##3) ? 48 + scalar : \
    __builtin_types_compatible_p(T, name##4) ? 64 + scalar : \
    __builtin_types_compatible_p(T, name##8) ? 128 + scalar : \
    __builtin_types_compatible_p(T, name##16) ? 256 + scalar : 0)

ccl_probe_declare_vectors(char, ccl_probe_char)
ccl_probe_declare_vectors(unsigned char, ccl_probe_uchar)
ccl_probe_declare_vectors(short, ccl_probe_short)
ccl_probe_declare_vectors(unsigned short, ccl_probe_ushort)
ccl_probe_declare_vectors(int, ccl_probe_int)
ccl_probe_declare_vectors(unsigned int, ccl_probe_uint)
ccl_probe_declare_vectors(long, ccl_probe_long)
ccl_probe_declare_vectors(unsigned long, ccl_probe_ulong)
ccl_probe_declare_vectors(float, ccl_probe_float)

// ProbePrefix defines these two conditions, before the program can change the extensions' macros.
#ifdef ccl_probe_has_half
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
ccl_probe_declare_vectors(half, ccl_probe_half)
#define ccl_probe_match_half(T) ccl_probe_match(T, ccl_probe_half, 9)
#else
#define ccl_probe_match_half(T) 0
#endif

#ifdef ccl_probe_has_double
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
ccl_probe_declare_vectors(double, ccl_probe_double)
#define ccl_probe_match_double(T) ccl_probe_match(T, ccl_probe_double, 11)
#else
#define ccl_probe_match_double(T) 0
#endif

// The scalars are numbered as in type.go.
#define ccl_probe_number(T) ( \
    ccl_probe_match(T, ccl_probe_char, 1) + ccl_probe_is(T, signed char) * 17 + ccl_probe_match(T, ccl_probe_uchar, 2) + \
    ccl_probe_match(T, ccl_probe_short, 3) + ccl_probe_match(T, ccl_probe_ushort, 4) + \
    ccl_probe_match(T, ccl_probe_int, 5) + ccl_probe_match(T, ccl_probe_uint, 6) + \
    ccl_probe_match(T, ccl_probe_long, 7) + ccl_probe_match(T, ccl_probe_ulong, 8) + \
    ccl_probe_match_half(T) + ccl_probe_match(T, ccl_probe_float, 10) + ccl_probe_match_double(T))

// An enum is compatible with its integer type, but not with another enum.
enum ccl_probe_unsigned { ccl_probe_one = 1 };
enum ccl_probe_signed { ccl_probe_minus_one = -1 };
#define ccl_probe_is_enum(T) ( \
    (ccl_probe_is(T, unsigned int) && !ccl_probe_is(T, enum ccl_probe_unsigned)) || \
    (ccl_probe_is(T, int) && !ccl_probe_is(T, enum ccl_probe_signed)))

// GCC's class of T, which Clang follows; 3 is its class of enums.
#define ccl_probe_class(T) (ccl_probe_is_enum(T) ? 3 : __builtin_classify_type(*(T*)0) & 31)

// The low 9 bits are free for ccl_probe_number.
#define ccl_probe_encode(T) (512 * (ccl_probe_class(T) + 32 * __alignof__(T)))
