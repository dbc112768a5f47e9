// Package kernels provides parallel algorithms on device memory:
//
//   - expressions: [Map], [MapReduce], [MapReduceInto]
//   - reductions: [Reduce], [ReduceInto], [ArgMin], [ArgMax], [ReduceSegments], [ReduceRows], [ReduceColumns]
//   - scans: [InclusiveScan], [ExclusiveScan]
//   - runs of equal keys: [ReduceByKey], [InclusiveScanByKey], [ExclusiveScanByKey], [Unique]
//   - selections: [Filter], [FilterIndexes], [Partition], [TopK], [BottomK]
//   - indexes and bins: [Gather], [Scatter], [ScatterReduce], [Histogram]
//   - order: [Sort], [SortByKey], [SortDescending], [SortByKeyDescending], [SortFunc], [Merge], [LowerBound], [UpperBound]
//   - random numbers: [FillUniform], [FillNormal]
//
// An array is a buffer or a view at any offset, and its length counts elements. A function that
// returns a value, or that checks indexes or offsets, blocks until its kernels have completed. The
// others only enqueue them on q. Either way they execute after the queue's earlier commands and
// before its later ones, also on an out-of-order queue. All functions are safe for concurrent use.
//
// # Errors
//
// Every function checks its arguments before it writes anything. With package errors as clerr,
// its error matches:
//
//   - clerr.ErrArgument, for a length, element type, memory flag or operator that it does not accept
//   - clerr.ErrDestroyed, for a nil or destroyed queue or array
//   - clerr.InvalidContext, for an array of another context than that of q
//   - clerr.ErrNotSupported, for float64 on a device without cl_khr_fp64
//   - a *clerr.BuildError, for an expression that does not compile
//
// Errors of the driver, such as clerr.ErrOutOfMemory for scratch memory, are passed on.
//
// # Expressions
//
// An expression is OpenCL C. Its inputs are named a, b, c… h in the order in
// which they are given, i is the index as a long, and T is the element type of
// the result. An input is a buffer, a view, a Go value or a [Scalar]. Elements and
// values may also be vectors, complex numbers and structs. [WithHelpers] adds functions.
//
// Unlike in C, integers of mixed signs compare by value; min, max and clamp select
// by value among mixed types; and a float saturates when it is converted to an
// integer, with NaN giving 0.
//
// A number keeps its type, with two exceptions that suit Go's untyped constants:
// an int is a long, and a float64 is a float beside float32 arrays, unless an
// array, the result or its own magnitude needs a double. docs/algorithms.md has the rules.
//
// # Caches
//
// The first call with a new type or expression blocks while it builds a program, which the
// context caches. The values of inputs are not part of the program. Each queue has scratch
// memory, which is released with the queue or by [FreeScratch].
package kernels
