// dst[s] = the combination of segment s of src. The bounds of the segments are in offsets
// or, if row_length is not NO_ROWS, its multiples, cut off at src_length.
//
// A team of consecutive work-items reduces a segment of up to short_limit elements. For longer
// ones the host builds a tree: each level has the totals of the full blocks of the one below.
// One work-item then reduces a segment of any length from two partial blocks of each level.

#define NO_ROWS (-1)

#define SEGMENT_PARAMETERS                                                                     \
  global T *dst, ulong dst_offset, uint segment_count, uint segments_per_group,                \
  global const T *src, ulong src_offset, uint src_length,                                      \
  global const uint *offsets, ulong offsets_offset, long row_length, uint short_limit

// Declares the bounds of a segment as start and end, and whether they are within src.
#define LOAD_BOUNDS(segment)                                                                   \
  uint start, end;                                                                             \
  if (row_length == NO_ROWS) {                                                                 \
    start = offsets[offsets_offset + segment], end = offsets[offsets_offset + segment + 1];    \
  } else {                                                                                     \
    start = (uint)segment * (uint)row_length, end = start + min((uint)row_length, src_length - start); \
  }                                                                                            \
  const bool is_valid = start <= end && end <= src_length;

#define FIRST_SEGMENT ((ulong)get_tile_index() * segments_per_group)
#define EACH_SEGMENT(segment) \
  for (ulong segment = FIRST_SEGMENT + get_item(); segment < min(FIRST_SEGMENT + segments_per_group, (ulong)segment_count); segment += GROUP)

// Reduces member's part of a segment, for a team of 2^team_bits work-items.
INLINE T reduce_part(global const T *segment, uint length, uint member, uint team_bits) {
  const uint part_length = (length + (1u << team_bits) - 1) >> team_bits;
  if (COMMUTATIVE) // neighbors read neighboring elements
    return reduce_range(segment + member, (length + (1u << team_bits) - 1 - member) >> team_bits, 1u << team_bits);
  const uint start = min(member * part_length, length);
  return reduce_range(segment + start, min(part_length, length - start), 1);
}

// Sets is_short, and sum if that is true. fault[1] signals to the host that a segment is long.
#define REDUCE_IF_SHORT(segment, member, team_bits)                                            \
  LOAD_BOUNDS(segment)                                                                         \
  is_short = is_valid && end - start <= short_limit;                                           \
  if (is_short) sum = reduce_part(src + src_offset + start, end - start, member, team_bits);   \
  else if (member == 0 && is_valid) atomic_or(&fault[1], 1);                                   \
  else if (member == 0) report_fault(fault, segment);

KERNEL reduce_short_segments(SEGMENT_PARAMETERS, uint team_bits, global uint *fault) {
  T sum = get_identity();
  bool is_short = false;
#if SERIAL
  EACH_SEGMENT(segment) {
    REDUCE_IF_SHORT(segment, 0, 0)
    if (is_short) dst[dst_offset + segment] = sum;
  }
#else
  const uint team_size = 1u << team_bits, member = get_item() & (team_size - 1);
  const ulong segment = FIRST_SEGMENT + (get_item() >> team_bits);
  if (segment < segment_count) {
    REDUCE_IF_SHORT(segment, member, team_bits)
  }
#if NVIDIA
  // Only member 0 needs the result, and it reads no lane of another team.
  for (uint step = 1; step < team_size; step *= 2) sum = combine(sum, shuffle_from_lane(sum, get_lane() + step));
#else
  local T sums[GROUP];
  sums[get_item()] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member == 0) for (uint other = 1; other < team_size; other++) sum = combine(sum, sums[get_item() + other]);
#endif
  if (is_short && member == 0) dst[dst_offset + segment] = sum;
#endif
}

// tree has its levels one after another, from the one above src. The host has defined BLOCK.
KERNEL reduce_long_segments(SEGMENT_PARAMETERS, global const T *tree) {
  EACH_SEGMENT(segment) {
    LOAD_BOUNDS(segment)
    if (!is_valid || end - start <= short_limit) continue;
    global const T *level = src + src_offset, *next_level = tree;
    T head = get_identity(), tail = get_identity();
    for (uint level_length = src_length; end - start >= 2 * BLOCK;) {
      const uint first_block = (start + BLOCK - 1) / BLOCK, end_block = end / BLOCK;
      head = combine(head, reduce_range(level + start, first_block * BLOCK - start, 1));
      tail = combine(reduce_range(level + end_block * BLOCK, end % BLOCK, 1), tail);
      start = first_block, end = end_block, level_length /= BLOCK;
      level = next_level, next_level += level_length;
    }
    dst[dst_offset + segment] = combine(combine(head, reduce_range(level + start, end - start, 1)), tail);
  }
}
