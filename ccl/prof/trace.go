package prof

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/goccl/goccl/internal/lanes"
)

// WriteTrace writes r.Records to w in the Chrome trace event format, which ui.perfetto.dev
// opens, and returns the error of w. Each queue is a track. Slices on a track must not
// overlap, so a queue with concurrent commands gets additional tracks.
func (r *Report) WriteTrace(w io.Writer) error {
	records := sortByStart(r.Records)
	var queues groupTable[lanes.Lane]
	rows := make([]int, len(records))
	for i := range records {
		queueIndex := queues.findOrAdd(records[i].Queue)
		rows[i] = queues.values[queueIndex].AssignRow(records[i].Start, records[i].End)
	}

	t := traceWriter{out: bufio.NewWriter(w), quoted: map[string][]byte{}}
	fmt.Fprintf(t.out, `{"displayTimeUnit":"ns","otherData":{"dropped":%d,"invalid":%d,"failed":%d},"traceEvents":[`+"\n",
		r.Dropped, r.Invalid, r.Failed)
	fmt.Fprintf(t.out, `{"ph":"M","pid":1,"name":"process_name","args":{"name":"OpenCL"}}`)
	firstTrackIDs := make([]int, len(queues.keys))
	trackID := 2 // Perfetto marks the thread whose id is the process's as the main one.
	for i, queue := range queues.keys {
		firstTrackIDs[i] = trackID
		for row := range queues.values[i].RowCount() {
			t.writeTrack(trackID, queue, row)
			trackID++
		}
	}
	for i := range records {
		t.writeSlice(firstTrackIDs[queues.findOrAdd(records[i].Queue)]+rows[i], &records[i], records[0].Start)
	}
	fmt.Fprintf(t.out, "\n]}\n")
	return t.out.Flush()
}

// A traceWriter ignores write errors, since Flush returns the first one.
type traceWriter struct {
	out    *bufio.Writer
	quoted map[string][]byte
}

func (t traceWriter) quoteString(s string) []byte {
	text, ok := t.quoted[s]
	if !ok {
		text, _ = json.Marshal(s) // Any string can be marshalled.
		t.quoted[s] = text
	}
	return text
}

func (t traceWriter) writeTrack(id int, queue string, row int) {
	if row > 0 {
		queue = fmt.Sprintf("%s (%d)", queue, row+1)
	}
	fmt.Fprintf(t.out, ",\n"+`{"ph":"M","pid":1,"tid":%d,"name":"thread_name","args":{"name":%s}}`, id, t.quoteString(queue))
}

func (t traceWriter) writeSlice(trackID int, record *Record, origin time.Duration) {
	// The format's unit is the microsecond; three decimals give nanoseconds.
	start, duration := record.Start-origin, record.Duration()
	fmt.Fprintf(t.out, ",\n"+`{"ph":"X","pid":1,"tid":%d,"ts":%d.%03d,"dur":%d.%03d,"name":%s`,
		trackID, start/1000, start%1000, duration/1000, duration%1000, t.quoteString(record.Name))
	if record.Kind != "" {
		fmt.Fprintf(t.out, `,"cat":%s,"args":{"bytes":%d,"ns since queued":%d,"ns since submitted":%d}`,
			t.quoteString(record.Kind), record.Bytes, record.Start-record.Queued, record.Start-record.Submitted)
	}
	fmt.Fprintf(t.out, "}")
}
