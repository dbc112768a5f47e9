package prof_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/memcheck"
)

func TestMain(m *testing.M) { memcheck.VerifyTestMain(m) }

func newRecord(queue string, start, end time.Duration, name string) prof.Record {
	return prof.Record{Queue: queue, Name: name, Start: start, End: end}
}

// newSampleRecords has three concurrent commands from 19 to 20, where subtracting
// pairwise overlaps from the sum gives 53 instead of the union's 54.
func newSampleRecords() []prof.Record {
	return []prof.Record{
		newRecord("Q1", 10, 15, "Event1"), newRecord("Q2", 35, 45, "Event1"),
		newRecord("Q1", 68, 69, "Event1"), newRecord("Q3", 50, 70, "Event1"),
		newRecord("Q1", 16, 20, "Event2"), newRecord("Q1", 17, 30, "Event3"),
		newRecord("Q3", 19, 25, "Event4"), newRecord("Q1", 29, 40, "Event5"),
	}
}

func TestAnalyzeOfSampleRecords(t *testing.T) {
	records := newSampleRecords()
	r := prof.Analyze(records)

	assert.Equal(t, newSampleRecords(), records, "the input is not changed")
	assert.EqualValues(t, 70, r.Duration)
	assert.EqualValues(t, 54, r.EffectiveDuration)
	assert.EqualValues(t, 6, r.Idle)
	assert.Equal(t, []prof.Aggregate{
		{Name: "Event1", Count: 4, Total: 36, Median: 7, Max: 20, Share: 36.0 / 70},
		{Name: "Event3", Count: 1, Total: 13, Median: 13, Max: 13, Share: 13.0 / 70},
		{Name: "Event5", Count: 1, Total: 11, Median: 11, Max: 11, Share: 11.0 / 70},
		{Name: "Event4", Count: 1, Total: 6, Median: 6, Max: 6, Share: 6.0 / 70},
		{Name: "Event2", Count: 1, Total: 4, Median: 4, Max: 4, Share: 4.0 / 70},
	}, r.Names)
	assert.Equal(t, []prof.Overlap{
		{A: "Event3", B: "Event4", Duration: 6}, {A: "Event1", B: "Event5", Duration: 5},
		{A: "Event2", B: "Event3", Duration: 3}, {A: "Event1", B: "Event1", Duration: 1},
		{A: "Event2", B: "Event4", Duration: 1}, {A: "Event3", B: "Event5", Duration: 1},
	}, r.Overlaps)
	assert.Equal(t, []prof.Usage{
		{Name: "Q1", Count: 5, Busy: 30, Idle: 30},
		{Name: "Q3", Count: 2, Busy: 26, Idle: 34},
		{Name: "Q2", Count: 1, Busy: 10, Idle: 50},
	}, r.Queues)
}

func TestSortByName(t *testing.T) {
	r := prof.Analyze(newSampleRecords())
	r.Sort(prof.ByName)
	for i, a := range r.Names {
		assert.Equal(t, fmt.Sprint("Event", i+1), a.Name)
	}
	assert.Equal(t, prof.Overlap{A: "Event1", B: "Event1", Duration: 1}, r.Overlaps[0])
}

func TestAnalyzeAgreesWithBruteForce(t *testing.T) {
	recordGenerator := rapid.Custom(func(t *rapid.T) prof.Record {
		start := time.Duration(rapid.IntRange(0, 60).Draw(t, "start"))
		end := start + time.Duration(rapid.IntRange(0, 20).Draw(t, "length"))
		return newRecord("q", start, end, rapid.StringMatching("[a-d]").Draw(t, "name"))
	})
	rapid.Check(t, func(t *rapid.T) {
		records := rapid.SliceOfN(recordGenerator, 1, 40).Draw(t, "records")
		busy := map[time.Duration]bool{}
		expected := map[[2]string]time.Duration{}
		for i, a := range records {
			for tick := a.Start; tick < a.End; tick++ {
				busy[tick] = true
			}
			for _, b := range records[:i] {
				if d := min(a.End, b.End) - max(a.Start, b.Start); d > 0 {
					expected[[2]string{min(a.Name, b.Name), max(a.Name, b.Name)}] += d
				}
			}
		}

		r := prof.Analyze(records)
		actual := map[[2]string]time.Duration{}
		for _, o := range r.Overlaps {
			actual[[2]string{o.A, o.B}] = o.Duration
		}
		require.Equal(t, expected, actual)
		require.EqualValues(t, len(busy), r.EffectiveDuration)
		slices.SortStableFunc(records, func(a, b prof.Record) int { return int(a.Start - b.Start) })
		require.Equal(t, records, r.Records)
	})
}

func TestAnalyzeOfManyNamesOverALongTime(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var records []prof.Record
	durations, expectedOverlaps := map[string][]time.Duration{}, map[[2]string]time.Duration{}
	for range 1000 {
		start := time.Duration(1<<60 + random.Int64N(1<<45))
		a := newRecord("q", start, start+time.Duration(random.Int64N(1<<38)), fmt.Sprint("k", random.IntN(150)))
		for _, b := range records {
			if d := min(a.End, b.End) - max(a.Start, b.Start); d > 0 {
				expectedOverlaps[[2]string{min(a.Name, b.Name), max(a.Name, b.Name)}] += d
			}
		}
		records, durations[a.Name] = append(records, a), append(durations[a.Name], a.Duration())
	}

	r := prof.Analyze(records)
	assert.True(t, slices.IsSortedFunc(r.Records, func(a, b prof.Record) int { return int(a.Start - b.Start) }))
	require.Len(t, r.Overlaps, len(expectedOverlaps))
	for _, o := range r.Overlaps {
		require.Equal(t, expectedOverlaps[[2]string{o.A, o.B}], o.Duration)
	}
	for _, a := range r.Names {
		sorted := slices.Sorted(slices.Values(durations[a.Name]))
		n := len(sorted)
		require.Equal(t, []time.Duration{(sorted[(n-1)/2] + sorted[n/2]) / 2, sorted[n-1]}, []time.Duration{a.Median, a.Max})
	}
}

func TestInvalidTimestampsAreOmitted(t *testing.T) {
	const now = 1_800_000_000 * time.Second
	r := prof.Analyze([]prof.Record{
		newRecord("q", now, now+5, "valid"),
		newRecord("q", now+9, now+8, "negative duration"),
		newRecord("q", 0, now, "no start"),
		newRecord("q", now, 0, "no end"),
		newRecord("q", math.MinInt64, math.MaxInt64, "overflow"),
	})
	assert.Equal(t, 4, r.Invalid)
	assert.EqualValues(t, 5, r.Duration)
	assert.Zero(t, r.Idle)
	assert.Contains(t, formatSummary(t, r), "Omitted: 4 commands with invalid timestamps.")
}

func TestSumsSaturate(t *testing.T) {
	const duration = 29 * 24 * time.Hour
	r := prof.Analyze(slices.Repeat([]prof.Record{newRecord("q", 0, duration, "k")}, 50_000))
	assert.EqualValues(t, int64(math.MaxInt64), r.Duration)
	assert.EqualValues(t, int64(math.MaxInt64), r.Overlaps[0].Duration)
	assert.Equal(t, duration, r.EffectiveDuration)
}

func TestBandwidthCountsOnlyCommandsThatTransferredBytes(t *testing.T) {
	r := prof.Analyze([]prof.Record{
		{Name: "stage", Start: 0, End: time.Millisecond, Bytes: 3e6},
		{Name: "stage", Start: 0, End: time.Millisecond, Bytes: 5e6},
		{Name: "stage", Start: 0, End: time.Second},
		{Name: "instant", Bytes: 8},
	})
	assert.EqualValues(t, 8e6, r.Names[0].Bytes)
	assert.InDelta(t, 4.0, r.Names[0].GBPerSecond, 1e-12)
	assert.Zero(t, r.Names[1].GBPerSecond)
}

// generateRecords returns n commands of 8 names on 4 concurrent queues, grouped by queue
// as a profiler collects them.
func generateRecords(n int) []prof.Record {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"write", "read", "copy", "fill", "scan", "sort", "reduce", "map"}
	records := make([]prof.Record, 0, n)
	for _, queue := range []string{"q0", "q1", "q2", "q3"} {
		var now time.Duration
		for range n / 4 {
			start := now + time.Duration(random.IntN(2000))
			now = start + time.Duration(1000+random.IntN(9000))
			records = append(records, newRecord(queue, start, now, names[random.IntN(len(names))]))
		}
	}
	return records
}

func BenchmarkAnalyze(b *testing.B) {
	for _, n := range []int{32_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			records := generateRecords(n)
			for b.Loop() {
				prof.Analyze(records)
			}
		})
	}
}

// BenchmarkAnalyzeScaling reports the time for a million shuffled records as a multiple of
// the time for 100,000. The sizes alternate, so that other load affects both.
func BenchmarkAnalyzeScaling(b *testing.B) {
	const smallCount, factor = 100_000, 10
	small, large := generateRecords(smallCount), generateRecords(factor*smallCount)
	random := rand.New(rand.NewPCG(5, 6))
	for _, records := range [][]prof.Record{small, large} {
		random.Shuffle(len(records), reflect.Swapper(records))
	}
	var smallTime, largeTime time.Duration
	for b.Loop() {
		start := time.Now()
		for range factor {
			prof.Analyze(small)
		}
		smallTime += time.Since(start) / factor
		start = time.Now()
		prof.Analyze(large)
		largeTime += time.Since(start)
	}
	b.ReportMetric(float64(largeTime)/float64(smallTime), "large/small")
	b.ReportMetric(largeTime.Seconds()*1000/float64(b.N), "ms/million")
}
