// How a kernel reports an index or an offset that is out of range.

// fault[0] starts as 0, and ends as the complement of the lowest position that was reported.
INLINE void report_fault(global uint *fault, uint position) { atomic_max(fault, ~position); }

// Whether an integer of any type is in [0, length).
#define IS_IN_RANGE(index, length) ((ulong)(index) < (length))
