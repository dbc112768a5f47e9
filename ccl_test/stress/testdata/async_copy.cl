// Copies through local memory: the second copy reads what the first wrote.
kernel void async_copy(global const int* from, global int* to, local int* tile)
{
    size_t n = get_local_size(0), first = get_global_id(0) - get_local_id(0);
    event_t copied_in = async_work_group_copy(tile, from + first, n, 0);
    wait_group_events(1, &copied_in);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied_out = async_work_group_copy(to + first, tile, n, 0);
    wait_group_events(1, &copied_out);
}
