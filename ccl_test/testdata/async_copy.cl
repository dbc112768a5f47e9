// Two asynchronous copies of a work-group, where the second touches memory that
// the first used. Build options give the element type T, the elements that the
// copies move for each work-item (FIRST and SECOND), and HAS_FENCE.
//
// A group has FIRST + SECOND elements for each work-item in every buffer. Its
// local memory starts as its part of `before`, and ends up in `after`.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// WAIT_FOR_COPY ends the copy of an event, and shows its result to the whole group.
#define WAIT_FOR_COPY(event, flags) wait_group_events(1, &event); barrier(flags)

#if HAS_FENCE
#pragma OPENCL EXTENSION cl_khr_async_work_group_copy_fence : enable
#define BETWEEN(first, flags) async_work_group_copy_fence(flags)
#define AFTER(first) wait_group_events(1, &first)
#else
#define BETWEEN(first, flags) WAIT_FOR_COPY(first, flags)
#define AFTER(first)
#endif

#define EXPORT(near, far, count) async_work_group_copy(far, (const local T*)(near), count, 0)
#define IMPORT(near, far, count) async_work_group_copy(near, (const global T*)(far), count, 0)

#define EACH(i, count) for (size_t i = get_local_id(0); i < count; i += get_local_size(0))

#define L CLK_LOCAL_MEM_FENCE
#define G CLK_GLOBAL_MEM_FENCE

// Between the same two tails, the second copy would change nothing and could not
// be verified. So where both memories are shared, the local range starts one
// element earlier.
#define VARIANT(name, FIRST_COPY, SECOND_COPY, shared)                                              \
  kernel void name(global const T* before, global T* data, global T* after, local T* a, local T* b) { \
    const size_t n = FIRST * get_local_size(0), m = SECOND * get_local_size(0);                     \
    const size_t start = get_group_id(0) * (n + m);                                                 \
    EACH(i, n) a[i] = before[start + i];                                                            \
    EACH(i, m) b[i] = before[start + n + i];                                                        \
    barrier(L);                                                                                     \
                                                                                                    \
    local T* near = (shared) == G ? b : a + n - m - ((shared) != L);                                \
    global T* far = data + start + ((shared) == L ? n : n - m);                                     \
    event_t first = FIRST_COPY(a, data + start, n);                                                 \
    BETWEEN(first, shared);                                                                         \
    event_t second = SECOND_COPY(near, far, m);                                                     \
    AFTER(first);                                                                                   \
    WAIT_FOR_COPY(second, L | G);                                                                   \
                                                                                                    \
    EACH(i, n) after[start + i] = a[i];                                                             \
    EACH(i, m) after[start + n + i] = b[i];                                                         \
  }

VARIANT(import_after_export_local, EXPORT, IMPORT, L)
VARIANT(import_after_export_global, EXPORT, IMPORT, G)
VARIANT(import_after_export_both, EXPORT, IMPORT, L | G)
VARIANT(export_after_import_local, IMPORT, EXPORT, L)
VARIANT(export_after_import_global, IMPORT, EXPORT, G)
VARIANT(export_after_import_both, IMPORT, EXPORT, L | G)
