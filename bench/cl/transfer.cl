// A little arithmetic on each word of a batch.
kernel void churn(global uint *words, uint rounds) {
	uint x = words[get_global_id(0)];
	for (uint i = 0; i < rounds; i++) x = x * x + 12345;
	words[get_global_id(0)] = x;
}
