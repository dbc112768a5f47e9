// Copies indexes to keys. One that is not below limit is reported, and becomes limit.

KERNEL check_indexes(global uint *keys, global const T *indexes, ulong indexes_offset, ulong n, uint limit,
                     global uint *fault) {
  const uint length = get_tile_length(n);
  for (uint j = get_item(); j < length; j += GROUP) {
    const uint position = get_tile_start() + j;
    const T index = indexes[indexes_offset + position];
    keys[position] = IS_IN_RANGE(index, limit) ? (uint)index : limit;
    if (!IS_IN_RANGE(index, limit)) report_fault(fault, position);
  }
}
