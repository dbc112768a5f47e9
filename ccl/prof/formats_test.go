package prof_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/goccl/goccl/ccl/prof"
)

func writeToString(t require.TestingT, write func(io.Writer) error) string {
	var out strings.Builder
	require.NoError(t, write(&out))
	return out.String()
}

func formatSummary(t *testing.T, r *prof.Report) string { return writeToString(t, r.WriteSummary) }

func TestWriteTSVIsSortedAndStartsAtZero(t *testing.T) {
	expected := "Q1\t0\t5\tEvent1\nQ1\t6\t10\tEvent2\nQ1\t7\t20\tEvent3\nQ3\t9\t15\tEvent4\n" +
		"Q1\t19\t30\tEvent5\nQ2\t25\t35\tEvent1\nQ3\t40\t60\tEvent1\nQ1\t58\t59\tEvent1\n"
	assert.Equal(t, expected, writeToString(t, prof.Analyze(newSampleRecords()).WriteTSV))
	assert.Equal(t, expected, writeToString(t, (&prof.Report{Records: newSampleRecords()}).WriteTSV))
}

func TestReadTSVAcceptsEditorAndSpreadsheetVariants(t *testing.T) {
	const clean = "file d'été\t0\t5\tsay \"hi\"\nq\t7\t1200\t求和\n"
	expected := []prof.Record{newRecord("file d'été", 0, 5, `say "hi"`), newRecord("q", 7, 1200, "求和")}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)

	for name, text := range map[string]string{
		"clean":              clean,
		"byte-order mark":    "\uFEFF" + clean,
		"concatenated files": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\n\uFEFF"),
		"UTF-16":             utf16,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"CR and a header":    strings.ReplaceAll("queue\tstart\tend\tname\n"+clean, "\n", "\r"),
		"decomposed accents": strings.ReplaceAll(clean, "é", "e\u0301"),
		"blank lines":        "\n" + strings.ReplaceAll(clean, "\n", "\n \n\t\t\t\n"),
		"no final newline":   strings.TrimSuffix(clean, "\n"),
		"header":             "queue\tstart\tend\tname\n" + clean,
		"header with unit":   "\uFEFF\r\nQueue name\tStart (ns)\tt_end_ns\tEvent\r\n" + clean,
		"empty columns":      strings.ReplaceAll(clean, "\n", "\t\t\n"),
		"padded":             strings.ReplaceAll(clean, "\t", " \t "),
		"quoted":             "\"file d'été\"\t\"0\"\t5\t\"say \"\"hi\"\"\"\n\"q\"\t7\t1200\t\"求和\"\n",
	} {
		actual, err := prof.ReadTSV(strings.NewReader(text))
		require.NoError(t, err, name)
		assert.Equal(t, expected, actual, name)
	}
}

func TestByteOrderMarkInANameIsEscaped(t *testing.T) {
	actual, err := prof.ReadTSV(strings.NewReader(writeToString(t, prof.Analyze([]prof.Record{newRecord("\uFEFFq", 0, 1, "k")}).WriteTSV)))
	require.NoError(t, err)
	assert.Equal(t, []prof.Record{newRecord(`\ufeffq`, 0, 1, "k")}, actual)
}

func TestReadTSVTreatsAnUnpairedQuoteAsText(t *testing.T) {
	actual, err := prof.ReadTSV(strings.NewReader("q\t0\t1\t\"open\nq\t1\t2\t\"a\" or \"b\"\n"))
	require.NoError(t, err)
	assert.Equal(t, []prof.Record{newRecord("q", 0, 1, `"open`), newRecord("q", 1, 2, `"a" or "b"`)}, actual)
}

func TestReadTSVNamesTheInvalidLine(t *testing.T) {
	const validLines = "q\t0\t1\tk\n\n"
	for text, expected := range map[string]string{
		validLines + "q\t1\t2\n":                       "line 3: 3 fields instead of 4",
		validLines + "q\t1\t2\tk\textra\n":             "line 3: 5 fields instead of 4",
		validLines + "q,1,2,k\n":                       "line 3: 1 field instead of 4",
		validLines + "q\t1.2E+09\t2\tk\n":              `line 3: start "1.2E+09" is not an integer`,
		validLines + "q\t-1\t2\tk\n":                   `line 3: start "-1"`,
		validLines + "q\t1\t18446744073709551615\tk\n": `line 3: end "18446744073709551615"`,
		validLines + "q\t9\t2\tk\n":                    "line 3: end 2 is before start 9",
		validLines + "q\t1\t2\tcaf\xe9\n":              "line 3: not UTF-8",
		validLines + strings.Repeat("x", 2<<20):        "line 3: length exceeds 1 MiB",
		validLines + "queue\tstart\tend\tname\n":       `line 3: start "start"`,
		"q\tsoon\t2\tk\n":                              `line 1: start "soon"`,
		"name\tstart\tend\tqueue\n" + validLines:       `line 1: header has the columns ["name" "start" "end" "queue"]`,
	} {
		records, err := prof.ReadTSV(strings.NewReader(text))
		assert.ErrorContains(t, err, expected)
		assert.Nil(t, records, expected)
	}
}

func TestReadTSVCountsEachKindOfLineEndOnce(t *testing.T) {
	const text = "q\t0\t1\tk\r\nq\t0\t1\tk\r\r\nq\t0\t1\tk\nbad\r"
	for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
		_, err := prof.ReadTSV(r)
		assert.ErrorContains(t, err, "line 5: 1 field")
	}
}

func TestReadTSVReportsAFailedRead(t *testing.T) {
	for _, prefix := range []string{"q\t0\t1\tk\n", "q\t0\t1\tk\nq\t2"} {
		_, err := prof.ReadTSV(io.MultiReader(strings.NewReader(prefix), iotest.ErrReader(io.ErrClosedPipe)))
		assert.ErrorIs(t, err, io.ErrClosedPipe)
	}
}

func TestPrintableNamesRoundTrip(t *testing.T) {
	name := rapid.StringMatching(`[ "'a<&\\é求#,\x{a0}]{0,6}`)
	rapid.Check(t, func(t *rapid.T) {
		expected := []prof.Record{newRecord(name.Draw(t, "queue"), 0, 3, name.Draw(t, "name"))}
		actual, err := prof.ReadTSV(strings.NewReader(writeToString(t, prof.Analyze(expected).WriteTSV)))
		require.NoError(t, err)
		require.Equal(t, expected, actual)
	})
}

func TestRowsThatResembleTotalsOrHeadersRoundTrip(t *testing.T) {
	for _, labels := range [][2]string{{"q", "total"}, {"Total", ""}, {"", ""}, {"0", "0"}, {"q", "2"}, {"queue", "name"}} {
		queue, name := labels[0], labels[1]
		expected := []prof.Record{newRecord(queue, 0, 10, name), newRecord("q", 10, 20, "k"), newRecord(queue, 10, 30, name)}
		actual, err := prof.ReadTSV(strings.NewReader(writeToString(t, prof.Analyze(expected).WriteTSV)))
		require.NoError(t, err, labels)
		assert.Equal(t, expected, actual)
	}
}

func TestReadTSVNamesTheUnitOfAHeader(t *testing.T) {
	for header, expected := range map[string]string{
		"queue\tstart_us\tend_us\tname":                 `"start_us" has the unit "us"`,
		"Queue\tStart (µs)\tEnd (µs)\tName":             `"Start (µs)" has the unit "µs"`,
		"queue\tstart time [s]\tend time [s]\tname":     `"start time [s]" has the unit "s"`,
		"queue\tstart in ns\tend in milliseconds\tname": `"end in milliseconds" has the unit "milliseconds"`,
	} {
		_, err := prof.ReadTSV(strings.NewReader(header + "\nq\t0\t1\tk\n"))
		assert.ErrorContains(t, err, "line 1: header column "+expected)
	}
}

func TestControlCharactersAreEscaped(t *testing.T) {
	r := prof.Analyze([]prof.Record{newRecord("a\tq", 0, 3, "two\nlines\x1b[2J")})
	assert.Equal(t, `a\tq`+"\t0\t3\t"+`two\nlines\x1b[2J`+"\n", writeToString(t, r.WriteTSV))
	assert.Contains(t, formatSummary(t, r), "\n"+`two\nlines\x1b[2J      1   3 ns`)
}

func TestSummaryCountsOmittedCommands(t *testing.T) {
	assert.Equal(t, "No commands were recorded.\n", formatSummary(t, prof.Analyze(nil)))
	assert.Equal(t, `No commands were recorded.

Elapsed  2.000 s  on the host

Omitted: 7 commands evicted from a full queue history.
Omitted: 1 command that failed.
`, formatSummary(t, &prof.Report{Elapsed: 2 * time.Second, Dropped: 7, Failed: 1}))
}

func TestSummaryBoundsTheOverlaps(t *testing.T) {
	var records []prof.Record
	for i := range 10 {
		records = append(records, newRecord("q", 0, 9, fmt.Sprint("k", i)))
	}
	assert.Contains(t, formatSummary(t, prof.Analyze(records)), "and 25 more pairs\n")
}

func TestTraceHasTracksWithoutOverlaps(t *testing.T) {
	const specialName = "<b>\"q\"\t\\\n"
	records := append(newSampleRecords(), prof.Record{
		Queue: specialName, Name: specialName, Queued: 1000, Submitted: 1200, Start: 1244, End: 3245, Kind: "write", Bytes: 64,
	})
	var trace struct {
		TraceEvents []struct {
			Ph, Name, Cat string
			Tid           int
			Ts, Dur       float64
			Args          struct {
				Name              string
				Bytes             int
				QueuedNanoseconds int `json:"ns since queued"`
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(writeToString(t, prof.Analyze(records).WriteTrace)), &trace))

	tracks := map[int]string{}
	var actual []prof.Record
	for _, e := range trace.TraceEvents {
		if e.Ph == "X" {
			start := time.Duration(math.Round(e.Ts * 1000))
			actual = append(actual, newRecord(tracks[e.Tid], start, start+time.Duration(math.Round(e.Dur*1000)), e.Name))
		} else if e.Name == "thread_name" {
			tracks[e.Tid] = e.Args.Name
		}
	}
	assert.Equal(t, []prof.Record{
		newRecord("Q1", 0, 5, "Event1"), newRecord("Q1", 6, 10, "Event2"), newRecord("Q1 (2)", 7, 20, "Event3"),
		newRecord("Q3", 9, 15, "Event4"), newRecord("Q1", 19, 30, "Event5"), newRecord("Q2", 25, 35, "Event1"),
		newRecord("Q3", 40, 60, "Event1"), newRecord("Q1", 58, 59, "Event1"), newRecord(specialName, 1234, 3235, specialName),
	}, actual)
	last := trace.TraceEvents[len(trace.TraceEvents)-1]
	assert.Equal(t, "write", last.Cat)
	assert.Equal(t, 64, last.Args.Bytes)
	assert.Equal(t, 244, last.Args.QueuedNanoseconds)

	assert.True(t, json.Valid([]byte(writeToString(t, prof.Analyze(nil).WriteTrace))))
}

func TestWritersReportAFailedWrite(t *testing.T) {
	reader, closed := io.Pipe()
	require.NoError(t, reader.Close())
	r := prof.Analyze(newSampleRecords())
	for _, write := range []func(io.Writer) error{r.WriteSummary, r.WriteTSV, r.WriteTrace} {
		assert.ErrorIs(t, write(closed), io.ErrClosedPipe)
	}
}

func BenchmarkReadTSV(b *testing.B) {
	text := []byte(writeToString(b, prof.Analyze(generateRecords(1_000_000)).WriteTSV))
	for b.Loop() {
		_, err := prof.ReadTSV(bytes.NewReader(text))
		require.NoError(b, err)
	}
}
