// Package prof analyses the event timestamps of OpenCL command queues.
//
// Create queues with the Profiling option of package ccl, add them to a [Profiler], and call
// [Profiler.Calc]. The [Report] has every command, totals for each name, overlaps and idle
// time. It writes a text summary, a Chrome trace for Perfetto, and cf4ocl's TSV format, which
// "ccl prof" and "ccl plot" read.
//
// [ReadTSV] and [Analyze] need no device.
package prof
