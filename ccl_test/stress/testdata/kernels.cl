kernel void add(global const int* a, global const int* b, global int* c, int d, int n)
{
    size_t i = get_global_id(0);
    if (i < n)
        c[i] = a[i] + b[i] + d;
}

// Its result depends on the order of its launches, and on each running once.
kernel void chain(global int* x, int term)
{
    size_t i = get_global_id(0);
    x[i] = (uint)x[i] * 31 + term;
}
