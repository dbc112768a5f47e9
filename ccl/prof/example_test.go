package prof_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
)

func ExampleProfiler() {
	ctx, err := ccl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer ctx.DestroyAll()
	q, err := ccl.NewQueue(ctx, ccl.Profiling())
	if err != nil {
		log.Fatal(err)
	}
	buffer, err := ccl.NewBuffer[float32](ctx, 1024)
	if err != nil {
		log.Fatal(err)
	}

	profiler := prof.New()
	defer profiler.Destroy()
	if err := profiler.AddQueue("transfers", q); err != nil {
		log.Fatal(err)
	}
	for range 3 {
		if err := buffer.Write(q, make([]float32, 1024)); err != nil {
			log.Fatal(err)
		}
	}
	report, err := profiler.Calc()
	if err != nil {
		log.Fatal(err)
	}
	// On a driver without a timer, the commands count as invalid.
	fmt.Println(len(report.Records)+report.Invalid, "commands")
	// Output: 3 commands
}

func ExampleAnalyze() {
	report := prof.Analyze([]prof.Record{
		{Queue: "copy", Name: "write", Start: 0, End: 400_000, Bytes: 8 << 20},
		{Queue: "copy", Name: "write", Start: 400_000, End: 820_000, Bytes: 8 << 20},
		{Queue: "compute", Name: "blur", Start: 410_000, End: 1_500_000},
		{Queue: "compute", Name: "blur", Start: 1_600_000, End: 2_650_000},
	})
	if err := report.WriteSummary(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Name   Count     Total  Share    Median       Max    GB/s
	// blur       2  2.140 ms  72.3%  1.070 ms  1.090 ms
	// write      2  820.0 µs  27.7%  410.0 µs  420.0 µs  20.460
	//
	// Overlap of  With       Time
	// blur        write  410.0 µs
	//
	// Queue    Count      Busy      Idle
	// copy         2  820.0 µs  1.830 ms
	// compute      2  2.140 ms  510.0 µs
	//
	// Duration            2.960 ms  the sum over 4 commands
	// Effective duration  2.550 ms  at least one command was running
	// Device idle         100.0 µs  3.8% of the time from first start to last end
}

func ExampleReadTSV() {
	records, err := prof.ReadTSV(strings.NewReader("q1\t0\t700\twrite\nq2\t500\t2000\tsum\n"))
	if err != nil {
		log.Fatal(err)
	}
	report := prof.Analyze(records)
	fmt.Println(report.Duration, report.EffectiveDuration, report.Overlaps)
	// Output: 2.2µs 2µs [{sum write 200ns}]
}
