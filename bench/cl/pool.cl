// Counts a launch by way of a temporary buffer.
kernel void count_through(global volatile uint *temporary, global uint *count) {
	*temporary = *count + 1;
	*count = *temporary;
}
