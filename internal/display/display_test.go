package display

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestPrintableEscapesOnlyUnsafeCharacters(t *testing.T) {
	for in, expected := range map[string]string{
		`<a href="x">&\`: `<a href="x">&\`,
		"réduction 求和":   "réduction 求和",
		"a\tb\r\nc":      `a\tb\r\nc`,
		"\x1b[2J":        `\x1b[2J`,
		"caf\xe9":        `caf\xe9`,
		"a\u202eb\uffff": `a\u202eb\uffff`,
	} {
		assert.Equal(t, expected, EscapeControls(in))
	}
}

func TestQuantitiesUseTheLargestUnit(t *testing.T) {
	for d, expected := range map[time.Duration]string{
		0: "0 ns", 999: "999 ns", 1000: "1.000 µs", 12_345_678: "12.35 ms", 3 * time.Hour: "10800 s",
	} {
		assert.Equal(t, expected, FormatDuration(d))
	}
	for n, expected := range map[uint64]string{
		0: "0 B", 1023: "1023 B", 48 << 10: "48 KiB", 3 << 29: "1.5 GiB", 1<<64 - 1: "16 EiB",
	} {
		assert.Equal(t, expected, FormatBytes(n))
	}
}

func TestTableAlignsByTerminalCells(t *testing.T) {
	actual := FormatTable("lr", [][]string{{"求和", "1"}, {"e\u0301", "22"}, {"a\tb", "333"}})
	assert.Equal(t, "求和    1\ne\u0301      22\n"+`a\tb  333`+"\n", actual)
}
