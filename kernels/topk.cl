// Copies the chunks of src that chunks lists to keys, and their elements' indexes to indexes.
// The part of a chunk past the end of src gets keys that sort last.

KERNEL gather_chunks(global KEY *keys, global uint *indexes, ulong n, global const uint *chunks, uint chunk_bits,
                     global const KEY *src, ulong src_offset, uint src_length) {
  const uint length = get_tile_length(n);
  for (uint j = get_item(); j < length; j += GROUP) {
    const uint output = get_tile_start() + j;
    const uint index = chunks[output >> chunk_bits] << chunk_bits | (output & ((1u << chunk_bits) - 1));
    keys[output] = index < src_length ? src[src_offset + index] : LAST_KEY;
    indexes[output] = index;
  }
}
