package prof

import (
	"fmt"
	"regexp"
	"strings"
)

// timeColumnSuffix matches what follows "start" or "end" in a column name, and captures the unit.
const timeColumnSuffix = `(?:[ _.-]?(?:time|instant))?(?:[ _.(\[-]*(?:in )?([pnuµm]?s|\pL*?sec(?:ond)?s?|ticks|cycles)[)\]]?)?$`

var (
	startColumn    = regexp.MustCompile(`(?i)^(?:t_?|time[ _]?)?(?:start|begin)` + timeColumnSuffix)
	endColumn      = regexp.MustCompile(`(?i)^(?:t_?|time[ _]?)?(?:end|stop|finish)` + timeColumnSuffix)
	nanosecondUnit = regexp.MustCompile(`(?i)^(ns|n(ano)?sec(ond)?s?)?$`)
)

// isHeader reports whether the time columns of a row have no digit, which every record has.
func isHeader(fields []string) bool {
	return len(fields) >= 4 && !strings.ContainsAny(fields[1]+fields[2], "0123456789")
}

// validateHeader rejects a header whose columns differ from tsvLayout in order or unit.
func validateHeader(fields []string) error {
	start, end := startColumn.FindStringSubmatch(fields[1]), endColumn.FindStringSubmatch(fields[2])
	if start == nil || end == nil || !strings.Contains(strings.ToLower(fields[0]), "queue") {
		return fmt.Errorf("header has the columns %.40q; expected %s", fields[:4], tsvLayout)
	}
	for _, match := range [][]string{start, end} {
		if column, unit := match[0], match[1]; !nanosecondUnit.MatchString(unit) {
			return fmt.Errorf("header column %q has the unit %q; convert the times to integer nanoseconds (ns)", column, unit)
		}
	}
	return nil
}
