// The reduction of a range by one work-item.

// This many elements are loaded at once, and then combined.
#define BATCH 8

// Combines count elements that lie stride apart, in order. The longest chain has count/BATCH links.
INLINE T reduce_range(global const T *first, uint count, size_t stride) {
  T total = get_identity();
  for (; count >= BATCH; count -= BATCH, first += BATCH * stride) {
    T sum = first[0];
    UNROLLED for (uint k = 1; k < BATCH; k++) sum = combine(sum, first[k * stride]);
    total = combine(total, sum);
  }
#if SERIAL
  for (uint k = 0; k < count; k++) total = combine(total, first[k * stride]);
#else
  if (count > 0) { // the loads are unconditional, so that they overlap
    T batch[BATCH - 1];
    UNROLLED for (uint k = 0; k < BATCH - 1; k++) batch[k] = first[min(k, count - 1) * stride];
    UNROLLED for (uint k = 0; k < BATCH - 1; k++) if (k < count) total = combine(total, batch[k]);
  }
#endif
  return total;
}
