// The operator of group.cl and carry.cl, for programs that add up counts.

#define SUM uint

INLINE SUM combine(SUM a, SUM b) { return a + b; }
INLINE SUM get_identity(void) { return 0; }
