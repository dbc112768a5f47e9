// The operator of a segmented scan, made from combine_values and get_value_identity.
//
// SUM is a vector of two unsigned integers. It describes consecutive elements: x has the bits of
// the combined values since the last start of a run, and y is the number of such starts.

INLINE SUM make_run_sum(T value, uint run_count) { return (SUM)(AS(T_BITS, value), run_count); }
INLINE T get_run_value(SUM sum) { return AS(T_NAME, (T_BITS)sum.x); }
INLINE uint get_run_count(SUM sum) { return sum.y; }

INLINE SUM get_identity(void) { return make_run_sum(get_value_identity(), 0); }

INLINE SUM combine(SUM a, SUM b) {
  const T continued = combine_values(get_run_value(a), get_run_value(b));
  return make_run_sum(get_run_count(b) ? get_run_value(b) : continued, get_run_count(a) + get_run_count(b));
}
