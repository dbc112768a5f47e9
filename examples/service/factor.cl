// try_divisors tests divisors starting at first (dimension 0) against each number
// (dimension 1), up to its square root, and stores the smallest that divides it.
// Every divisor is below 2^32, so its square cannot overflow.
kernel void try_divisors(global uint *smallest, global const ulong *numbers, ulong first)
{
	ulong divisor = first + get_global_id(0);
	size_t i = get_global_id(1);
	if (divisor * divisor <= numbers[i] && numbers[i] % divisor == 0)
		atomic_min(&smallest[i], (uint)divisor);
}
