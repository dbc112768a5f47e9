// Baseline kernel that fills a buffer of 12-byte elements.
kernel void fill_triples(global uint *words, uint first) {
	vstore3((uint3)(first, 2, 3), get_global_id(0), words);
}
