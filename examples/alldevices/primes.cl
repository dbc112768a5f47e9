// count_primes increments *count if first + the global ID is prime. The time grows with that number.
kernel void count_primes(global uint* count, uint first) {
	uint n = first + get_global_id(0);
	if (n < 2 || (n % 2 == 0 && n != 2))
		return;
	for (uint d = 3; (ulong)d * d <= n; d += 2)
		if (n % d == 0)
			return;
	atomic_inc(count);
}
