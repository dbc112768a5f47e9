// The kernel of the canonical example: c = a + b + d.
kernel void sum(global const uint* a, global const uint* b, global uint* c, uint d, uint n)
{
    size_t i = get_global_id(0);
    // A suggested global size is rounded up, so some work-items have no element.
    if (i < n)
        c[i] = a[i] + b[i] + d;
}
