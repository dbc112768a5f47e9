// scramble applies steps iterations of a linear congruential generator to each value.
kernel void scramble(global uint* x, uint steps) {
    size_t i = get_global_id(0);
    uint value = x[i];
    for (uint step = 0; step < steps; step++) {
        value = value * 1664525u + step;
    }
    x[i] = value;
}

// fold XORs the high 16 bits of each value into the low 16 bits.
kernel void fold(global uint* x) {
    size_t i = get_global_id(0);
    x[i] ^= x[i] >> 16;
}
