// dst[i] = the number of elements of sorted that are below queries[i] or, if is_upper, not above it.
//
// The search has no branch that depends on the data: each step moves base past half of the
// remaining elements, or leaves it. So a work-item runs several searches side by side, and the
// elements that the first steps compare form a tree, in which node j has the children 2j and 2j+1.
// A group on a GPU keeps cached_levels of it in local memory, and takes every get_tile_count()-th tile.

// Returns the ordinal of a node. The root is 1.
INLINE KEY load_node_ordinal(global const KEY *sorted, uint remaining, uint node) {
  uint base = 0;
  for (uint bit = 31 - clz(node); bit-- > 0; remaining -= remaining / 2) base += (node >> bit & 1) * (remaining / 2);
  return get_ordinal(sorted[base + remaining / 2 - 1]);
}

#if !SERIAL
// A subtree is three levels of the tree, as nodes 1 to 7 of one vector. It takes one access to memory,
// where the same steps in sorted take three. A layer has the subtree of each node of one depth, and
// subtrees has layer_count layers, from the one below the cached levels down.
#define SUBTREE PASTE(KEY, 8)

KERNEL store_layer(global KEY *layer, ulong layer_offset, global const KEY *sorted, ulong sorted_offset, uint sorted_length, uint depth) {
  const uint subtree = get_global_id(0) / 8, node = max((uint)get_global_id(0) % 8, 1u), level = 31 - clz(node);
  if (subtree < 1u << depth)
    layer[layer_offset + get_global_id(0)] = load_node_ordinal(sorted + sorted_offset, sorted_length, (((1u << depth) + subtree - 1) << level) + node);
}
#endif

#define BATCH (SERIAL ? 16 : ROWS)
#define EACH_QUERY(k) UNROLLED for (uint k = 0; k < BATCH; k++)

KERNEL search(global uint *dst, ulong dst_offset, global const KEY *sorted, ulong sorted_offset, uint sorted_length,
              global const KEY *queries, ulong queries_offset, ulong n, uint is_upper,
              uint cached_levels, local KEY *tree, uint layer_count, global const KEY *subtrees) {
  sorted += sorted_offset;
#define PRECEDES(ordinal, query) (((ordinal) < (query)) | (is_upper & ((ordinal) == (query))))

#if !SERIAL
  for (uint node = get_item() + 1; node < 1u << cached_levels; node += GROUP) tree[node] = load_node_ordinal(sorted, sorted_length, node);
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  for (ulong tile_start = get_tile_start(); tile_start < n; tile_start += (ulong)get_tile_count() * TILE) {
    const uint length = min(n - tile_start, (ulong)TILE);
    for (uint start = get_item(); start < length; start += BATCH * GROUP) {
      KEY ordinals[BATCH];
      uint bases[BATCH], nodes[BATCH], remaining = sorted_length;
      EACH_QUERY(k) {
        ordinals[k] = get_ordinal(queries[queries_offset + tile_start + min(start + k * GROUP, length - 1)]);
        bases[k] = 0, nodes[k] = 1;
      }
#if !SERIAL
      for (uint level = 0; level < cached_levels; level++, remaining -= remaining / 2) EACH_QUERY(k) {
        const bool precedes = PRECEDES(tree[nodes[k]], ordinals[k]);
        nodes[k] = 2 * nodes[k] + precedes;
        bases[k] += precedes ? remaining / 2 : 0;
      }
      global const SUBTREE *layer = (global const SUBTREE *)subtrees;
      for (uint depth = cached_levels; depth < cached_levels + 3 * layer_count; layer += 1u << depth, depth += 3) {
        uint steps[3];
        UNROLLED for (uint level = 0; level < 3; level++) steps[level] = remaining / 2, remaining -= remaining / 2;
        EACH_QUERY(k) {
          const SUBTREE s = layer[nodes[k] - (1u << depth)];
          const bool first = PRECEDES(s.s1, ordinals[k]), second = PRECEDES(first ? s.s3 : s.s2, ordinals[k]);
          const bool third = PRECEDES(first ? second ? s.s7 : s.s6 : second ? s.s5 : s.s4, ordinals[k]);
          bases[k] += first * steps[0] + second * steps[1] + third * steps[2];
          nodes[k] = 8 * nodes[k] + 4 * first + 2 * second + third;
        }
      }
#endif
      for (; remaining > 0; remaining -= max(remaining / 2, 1u)) {
        const uint step = max(remaining / 2, 1u);
        EACH_QUERY(k) {
          const KEY ordinal = get_ordinal(sorted[bases[k] + step - 1]);
          bases[k] += step & -(uint)PRECEDES(ordinal, ordinals[k]);
        }
      }
      EACH_QUERY(k) if (start + k * GROUP < length) dst[dst_offset + tile_start + start + k * GROUP] = bases[k];
    }
  }
}
