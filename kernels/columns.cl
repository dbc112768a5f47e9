// One level of the reduction of a matrix's columns. dst has dst_length/column_count rows, each of
// which combines up to CHAIN rows of src. They are consecutive, unless the operator is commutative:
// then they lie a whole dst apart, so that neighboring outputs read neighboring elements
// however few columns there are.

KERNEL reduce_columns(global T *dst, ulong dst_offset, uint dst_length, uint outputs_per_group,
                      global const T *src, ulong src_offset, uint src_length, uint column_count) {
  const size_t first = (size_t)get_tile_index() * outputs_per_group;
  const size_t end = first + min((size_t)outputs_per_group, dst_length - first);
  dst += dst_offset, src += src_offset;

#if SERIAL && COMMUTATIVE
  for (size_t output = first; output < end; output++) dst[output] = get_identity();
  for (size_t start = 0; start + first < src_length; start += dst_length)
    for (size_t output = first, stop = min(end, src_length - start); output < stop; output++)
      dst[output] = combine(dst[output], src[start + output]);
#else
  for (size_t output = first + get_item(); output < end; output += GROUP) {
    const uint column = (uint)output % column_count, stride = COMMUTATIVE ? dst_length : column_count;
    const uint start = COMMUTATIVE ? output : (output - column) * CHAIN + column;
    const uint count = start < src_length ? (src_length - start - 1) / stride + 1 : 0;
    dst[output] = reduce_range(src + start, min(count, (uint)CHAIN), stride);
  }
#endif
}
