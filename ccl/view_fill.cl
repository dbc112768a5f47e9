// Sets `count` elements of WORDS words each, from word `first` on, to the start of `pattern`.
kernel void fill(global uint *words, ulong first, ulong count, uint16 pattern) {
	if (get_global_id(0) >= count) return;
	const uint value[16] = {pattern.s0, pattern.s1, pattern.s2, pattern.s3, pattern.s4, pattern.s5, pattern.s6, pattern.s7,
	                        pattern.s8, pattern.s9, pattern.sa, pattern.sb, pattern.sc, pattern.sd, pattern.se, pattern.sf};
	global uint *element = words + first + get_global_id(0) * WORDS;
#pragma unroll
	for (int i = 0; i < WORDS; i++) element[i] = value[i];
}
