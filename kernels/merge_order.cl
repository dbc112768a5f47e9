// What merge.cl moves, and how it compares. The variants are:
//   COMPARES_NUMBERS  in the order of ordinal.cl
//   SORTS_INDEXES     by evaluate, and the items are indexes of records of type T
// Otherwise evaluate compares the items themselves.

#define RECORDS_PARAMETERS global const T *records, ulong records_offset
#define RECORDS_ARGUMENTS records, records_offset

#if COMPARES_NUMBERS
#define ITEM KEY
#define IS_LESS(x, y) (get_ordinal(x) < get_ordinal(y))
#elif SORTS_INDEXES
#define ITEM uint
#define IS_LESS(x, y) evaluate(records[records_offset + (x)], records[records_offset + (y)])
#else
#define ITEM T
#define IS_LESS(x, y) evaluate(x, y)
#endif
