// How a CPU stores results, sixteen at a time. The host has defined:
//   NON_TEMPORAL_THRESHOLD  the bytes of an output that the device's cache cannot hold
//
// An ordinary store reads its line of memory first. A non-temporal one does not, and
// bypasses the cache. That is faster for an output above the threshold, unless it is an input
// too: then the line has just been read.

#if SERIAL && T_NUMBER

#define T16 PASTE(T, 16)

// A vector at any address. PoCL's vload16 and vstore16 move one in several pieces.
typedef struct __attribute__((packed)) { T16 lanes; } unaligned_vector;

#define OR_IS_DST(name, type, pack_type) || (global const void *)input_##name == dst

// Whether to use non-temporal stores to dst, which points to the tile as the open inputs do.
#define IS_NON_TEMPORAL \
  (n * sizeof(T) >= NON_TEMPORAL_THRESHOLD && (size_t)dst % sizeof(T16) == 0 && !(false INPUTS(OR_IS_DST, SKIP_INPUT, SKIP_INPUT)))

#if defined(__x86_64__) && defined(__clang__)
#define store_non_temporal(x, to) __builtin_nontemporal_store(x, to)
// Other cores may see a later store, such as the end of the kernel, before a non-temporal one.
#define fence_non_temporal_stores() __builtin_ia32_sfence()
#else
#define store_non_temporal(x, to) (*(to) = (x))
#define fence_non_temporal_stores()
#endif

INLINE void store16(T16 x, global T *to, bool is_non_temporal) {
  if (is_non_temporal) {
    store_non_temporal(x, (global T16 *)to);
  } else {
    ((global unaligned_vector *)to)->lanes = x;
  }
}

#endif
