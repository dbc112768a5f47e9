// The bins of accumulate.cl for ScatterReduce: input a has the indexes, and b the values.

#define BINNING_PARAMETERS global uint *fault
#define GET_BIN(a) (IS_IN_RANGE(a, bin_count) ? (uint)(a) : UINT_MAX)
#define GET_CONTRIBUTION(b) (b)
#define ON_NO_BIN(index) report_fault(fault, index)
