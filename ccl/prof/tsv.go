package prof

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/goccl/goccl/internal/display"
)

const (
	tsvLayout       = "queue, start in ns, end in ns and name, separated by tabs"
	maxLineBytes    = 1 << 20
	recordsPerBatch = 4096
)

// quotedField matches a field as spreadsheets quote it, at the start of a string.
var quotedField = regexp.MustCompile(`^ *"((?:[^"]|"")*)" *(?:\t|$)`)

// WriteTSV writes r.Records to w in cf4ocl's export format, and returns the error of w. There
// is no header; each line has a command's queue, start, end and name, separated by tabs.
// Times are nanoseconds since the first start, and lines are sorted by start.
//
// A tab, line break or other control character in a name is written as an
// escape, such as \t. A name that begins with a quotation mark, or has a space at
// either end, is quoted as a spreadsheet would.
func (r *Report) WriteTSV(w io.Writer) error {
	records := sortByStart(r.Records)
	out := bufio.NewWriter(w)
	for i := range records {
		record, origin := &records[i], records[0].Start
		_, err := fmt.Fprintf(out, "%s\t%d\t%d\t%s\n", formatField(record.Queue), record.Start-origin, record.End-origin, formatField(record.Name))
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

func formatField(name string) string {
	name = display.EscapeControls(name)
	if strings.HasPrefix(name, `"`) || name != strings.TrimSpace(name) {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}

// ReadTSV reads the output of [Report.WriteTSV] or cf4ocl from r, until EOF. It accepts what
// editors and spreadsheets add: byte-order marks, LF, CRLF or CR line endings, blank lines, a
// header row, quoted fields and spaces around fields. Names are normalised to NFC.
//
// It returns the error of r, or an error with the line number for a line that is malformed or
// exceeds 1 MiB, or a header with other columns or a time unit other than ns.
func ReadTSV(r io.Reader) ([]Record, error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	lines.Split(scanLines)
	var (
		fullBatches [][]Record // concatenated at the end: append to one slice copies five times its size
		records     []Record
		fields      []string
	)
	lineNumber := 1
	for ; lines.Scan(); lineNumber++ {
		fields = splitFields(fields[:0], strings.TrimLeft(lines.Text(), "\uFEFF")) // concatenated files have several BOMs
		if len(fields) == 0 {
			continue
		}
		record, err := parseRecord(lines.Bytes(), fields)
		if len(records) == 0 && isHeader(fields) {
			if err = validateHeader(fields); err == nil {
				continue
			}
		}
		if err != nil {
			// A failed read ends in a partial line, which is not the cause.
			if readErr := lines.Err(); readErr != nil {
				err = readErr
			}
			return nil, fmt.Errorf("line %d: %w", lineNumber, err)
		}
		if len(records) == recordsPerBatch {
			fullBatches, records = append(fullBatches, records), make([]Record, 0, recordsPerBatch)
		}
		records = append(records, record)
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d: length exceeds %s; expected %s", lineNumber, display.FormatBytes(maxLineBytes), tsvLayout)
	case err != nil:
		return nil, fmt.Errorf("line %d: %w", lineNumber, err)
	}
	return slices.Concat(append(fullBatches, records)...), nil
}

// scanLines is [bufio.ScanLines] for which a lone CR ends a line too, as in the
// exports of spreadsheets on macOS.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// splitFields appends the fields of line to fields, without trailing empty ones after the
// fourth, and none if all are empty. A quotation mark that does not enclose a whole field
// is literal, as cf4ocl writes it; encoding/csv would reject it or join lines.
func splitFields(fields []string, line string) []string {
	fieldCount := 0
	for hasMore := true; hasMore; {
		field, rest, found := strings.Cut(line, "\t")
		field = strings.TrimSpace(field)
		if strings.HasPrefix(field, `"`) {
			if match := quotedField.FindStringSubmatch(line); match != nil {
				field, rest, found = strings.ReplaceAll(match[1], `""`, `"`), line[len(match[0]):], strings.HasSuffix(match[0], "\t")
			}
		}
		fields, line, hasMore = append(fields, field), rest, found
		if field != "" {
			fieldCount = max(len(fields), 4)
		}
	}
	return fields[:min(fieldCount, len(fields))]
}

func parseRecord(line []byte, fields []string) (Record, error) {
	switch {
	case !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0:
		return Record{}, errors.New("not UTF-8 text; save the file as UTF-8")
	case len(fields) != 4:
		return Record{}, fmt.Errorf("%s instead of 4; expected %s", display.FormatCount(len(fields), "field"), tsvLayout)
	}
	start, err := parseTime("start", fields[1])
	if err != nil {
		return Record{}, err
	}
	end, err := parseTime("end", fields[2])
	if err != nil {
		return Record{}, err
	}
	if end < start {
		return Record{}, fmt.Errorf("end %d is before start %d", end, start)
	}
	return Record{Queue: norm.NFC.String(fields[0]), Name: norm.NFC.String(fields[3]), Start: start, End: end}, nil
}

func parseTime(column, field string) (time.Duration, error) {
	ns, err := strconv.ParseInt(field, 10, 64)
	if err != nil || ns < 0 {
		return 0, fmt.Errorf("%s %.40q is not an integer from 0 to 2^63-1; expected %s", column, field, tsvLayout)
	}
	return time.Duration(ns), nil
}
