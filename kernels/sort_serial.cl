// The radix sort for CPUs: a counting sort of each tile by one work-item.

#if SERIAL

INLINE void count_digits(uint counts[RADIX], global const KEY *keys, size_t length, uint pass) {
  // Two histograms, so that in a run of equal digits not every increment waits for the last.
  uint odd_counts[RADIX];
  for (uint digit = 0; digit < RADIX; digit++) counts[digit] = odd_counts[digit] = 0;
  for (size_t index = 1; index < length; index += 2) {
    counts[get_digit(keys[index - 1], pass)]++;
    odd_counts[get_digit(keys[index], pass)]++;
  }
  if (length % 2) counts[get_digit(keys[length - 1], pass)]++;
  for (uint digit = 0; digit < RADIX; digit++) counts[digit] += odd_counts[digit];
}

// Moves each key of the tile to next[its digit], which then advances.
INLINE void distribute(uint next[RADIX], sort_arrays dst, sort_arrays src, ulong n, uint pass) {
  const size_t end = get_tile_start() + get_tile_length(n);
  for (size_t index = get_tile_start(); index < end; index++) {
    const KEY key = src.keys[index];
    const uint to = next[get_digit(key, pass)]++;
    dst.keys[to] = key;
    if (CARRIES_VALUES) dst.values[to] = src.values[index];
  }
}

KERNEL sort_count(ARRAYS_PARAMETERS(dst), ARRAYS_PARAMETERS(src), ulong n, uint pass,
                  global uint *plan, global uint *counts) {
  OPEN_COUNTING_PASS
  if (!is_sorting) return;
  global const KEY *keys = src.keys + get_tile_start();
  const size_t length = get_tile_length(n);
  if (pass == 0) {
    const KEY first = get_ordinal(src.keys[0]);
    KEY varying_bits = 0;
    for (size_t index = 0; index < length; index++) varying_bits |= get_ordinal(keys[index]) ^ first;
    atomic_or(plan, get_varying_passes(varying_bits));
  }
  uint histogram[RADIX];
  count_digits(histogram, keys, length, pass);
  for (uint digit = 0; digit < RADIX; digit++) counts[get_count_index(digit)] = histogram[digit];
}

KERNEL sort_pass(ARRAYS_PARAMETERS(dst), ARRAYS_PARAMETERS(src), ulong n, uint pass,
                 global const uint *plan, global const uint *starts) {
  OPEN_PASS(*plan)
  if (is_copying) {
    const size_t start = get_tile_start(), end = start + get_tile_length(n);
    for (size_t index = start; index < end; index++) dst.keys[index] = src.keys[index];
    if (CARRIES_VALUES) for (size_t index = start; index < end; index++) dst.values[index] = src.values[index];
  }
  if (!is_sorting) return;
  uint next[RADIX];
  for (uint digit = 0; digit < RADIX; digit++) next[digit] = starts[get_count_index(digit)];
  distribute(next, dst, src, n, pass);
}

// All the passes over a single tile. The keys start in src.
KERNEL sort_tile(ARRAYS_PARAMETERS(dst), ARRAYS_PARAMETERS(src), ulong n) {
  OPEN_ARRAYS(dst)
  OPEN_ARRAYS(src)
  for (uint pass = 0; pass < PASSES; pass++) {
    uint next[RADIX];
    count_digits(next, src.keys, n, pass);
    for (uint digit = 0, sum = 0; digit < RADIX; digit++) {
      const uint count = next[digit];
      next[digit] = sum;
      sum += count;
    }
    distribute(next, dst, src, n, pass);
    SWAP_ARRAYS(dst, src)
  }
}

#endif
