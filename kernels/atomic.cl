// combine_atomic_local and combine_atomic_global(address, x), for a built-in operator on a T of
// 4 or 8 bytes. Memory holds the bits of T.

#if !SERIAL

#if T_SIZE == 8
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define ATOMIC(operation) atom_##operation
#else
#define ATOMIC(operation) atomic_##operation
#endif

// IS_BUILT_IN(name) is 1 if that is the operator.
#define CODE_add_values 1
#define CODE_select_minimum 2
#define CODE_select_maximum 3
#define IS_BUILT_IN(name) (PASTE(CODE_, BUILT_IN) == CODE_##name)

// The first exchange expects the identity, and so serves as an atomic load. There is no other
// if x changes nothing, as is usual for Min and Max.
#define COMBINE_BY_EXCHANGE(address, x)                                                \
  for (T_BITS expected = AS(T_BITS, get_identity()), desired = AS(T_BITS, combine(get_identity(), x));;) { \
    const T_BITS found = ATOMIC(cmpxchg)(address, expected, desired);                  \
    if (found == expected) break;                                                      \
    expected = found, desired = AS(T_BITS, combine(AS(T, found), x));                  \
    if (desired == expected) break;                                                    \
  }

#if !T_FLOAT && IS_BUILT_IN(add_values)
#define COMBINE_ATOMIC(space, ptx_space, address, x) ATOMIC(add)(address, x);
#elif !T_FLOAT && T_SIZE == 4 && IS_BUILT_IN(select_minimum)
#define COMBINE_ATOMIC(space, ptx_space, address, x) atomic_min((space T *)address, x);
#elif !T_FLOAT && T_SIZE == 4 && IS_BUILT_IN(select_maximum)
#define COMBINE_ATOMIC(space, ptx_space, address, x) atomic_max((space T *)address, x);
#elif NVIDIA && T_SIZE == 8 && IS_BUILT_IN(add_values)
#define COMBINE_ATOMIC(space, ptx_space, address, x) \
  __asm__ volatile("red." ptx_space ".add.f64 [%0], %1;" : : "l"((ulong)address), "d"(x) : "memory");
#elif NVIDIA && IS_BUILT_IN(add_values)
// The instruction flushes subnormal numbers to zero, which cannot change a sum with so large an x.
// Adding 0 needs no access.
#define COMBINE_ATOMIC(space, ptx_space, address, x)                                                      \
  if (fabs(x) >= 0x1p-100f) __asm__ volatile("red." ptx_space ".add.f32 [%0], %1;" : : "l"((ulong)address), "f"(x) : "memory"); \
  else if (x != 0) COMBINE_BY_EXCHANGE(address, x)
#else
#define COMBINE_ATOMIC(space, ptx_space, address, x) COMBINE_BY_EXCHANGE(address, x)
#endif

INLINE void combine_atomic_global(global T_BITS *address, T x) { COMBINE_ATOMIC(global, "global", address, x) }

INLINE void combine_atomic_local(local T_BITS *address, T x) {
#if COUNTS
  atomic_inc(address); // x is 1
#else
  COMBINE_ATOMIC(local, "shared", address, x)
#endif
}

#endif
