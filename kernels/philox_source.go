package kernels

// PhiloxSource is OpenCL C that gives a kernel the generator of [Philox]. Put it before the
// kernel in ccl.NewProgram, or give it to [WithHelpers]. It defines philox_block(seed, block),
// which returns four words of a generator's sequence as a uint4; philox_to_float(word), which
// returns a float in [0, 1); and philox4x32_10(counter, key), the function itself.
//
// It is in a Go file since a constant cannot be embedded.
const PhiloxSource string = `// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel Random Numbers: As Easy as 1, 2, 3".
#ifndef CCL_PHILOX
#define CCL_PHILOX

// Returns the four random words of a counter under a key.
static inline uint4 philox4x32_10(uint4 counter, uint2 key) {
  uint x = counter.x, y = counter.y, z = counter.z, w = counter.w, key_low = key.x, key_high = key.y;
  _Pragma("unroll") for (int i = 0; i < 10; i++, key_low += 0x9E3779B9u, key_high += 0xBB67AE85u) {
    const ulong first = (ulong)x * 0xD2511F53u, second = (ulong)z * 0xCD9E8D57u;
    x = (uint)(second >> 32) ^ y ^ key_low, y = (uint)second;
    z = (uint)(first >> 32) ^ w ^ key_high, w = (uint)first;
  }
  return (uint4)(x, y, z, w);
}

// Returns the words of a kernels.Philox with that Seed, from Offset 4*block on.
static inline uint4 philox_block(ulong seed, ulong block) {
  return philox4x32_10((uint4)((uint)block, (uint)(block >> 32), 0, 0), (uint2)((uint)seed, (uint)(seed >> 32)));
}

// Returns a float in [0, 1) from a random word, as FillUniform does.
static inline float philox_to_float(uint word) { return (float)(word >> 8) * 0x1p-24f; }

#endif
`
