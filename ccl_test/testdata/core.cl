// The kernels of the tests of queues, events and launches.

kernel void add(global const int* a, global const int* b, global int* c, int n)
{
    size_t i = get_global_id(0);
    if (i < n)
        c[i] = a[i] + b[i];
}

kernel void store(global int* out, int index, int value) { out[index] = value; }

// Its result depends on the order of its launches.
kernel void chain(global uint* x, uint term) { x[0] = x[0] * 31 + term; }

// Records how many launches have run, including this one. stamps[0] is the count.
kernel void stamp(global uint* stamps, int id) { stamps[1 + id] = atomic_inc(stamps) + 1; }

// A chain of dependent steps, which keeps a device busy for the given number of rounds.
kernel void spin(global uint* x, uint rounds)
{
    uint v = x[0];
    for (uint i = 0; i < rounds; i++)
        v = (v ^ (v >> 7)) * 1664525 + 1013904223;
    x[0] = v;
}

kernel void divide(global int* x, int by) { x[0] /= by; }

kernel void ids(global int* out, int width, int height)
{
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    out[(z * height + y) * width + x] = 1 + x + 100 * y + 10000 * z;
}

kernel __attribute__((reqd_work_group_size(8, 1, 1))) void group_of_eight(global int* out)
{
    out[get_global_id(0)] = get_local_size(0);
}

kernel void reverse_group(global int* x, local int* tile)
{
    size_t i = get_local_id(0);
    tile[i] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
}
