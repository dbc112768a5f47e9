// Package version parses the version strings of platforms and devices.
package version

import (
	"regexp"
	"strconv"
)

// Number is a version of OpenCL.
type Number struct{ Major, Minor int }

// The specification defines the prefix of the string; the rest is vendor-specific.
var versionPattern = regexp.MustCompile(`^\s*OpenCL (?:C )?(\d{1,4})\.(\d{1,4})(?:\D|$)`)

// Parse returns the version in s, such as "OpenCL 3.0 CUDA" or "OpenCL C 1.2". For any other
// form it returns the zero Number, which is older than every version.
func Parse(s string) Number {
	match := versionPattern.FindStringSubmatch(s)
	if match == nil {
		return Number{}
	}
	major, _ := strconv.Atoi(match[1]) // four digits always parse
	minor, _ := strconv.Atoi(match[2])
	return Number{major, minor}
}

// AtLeast reports whether n is major.minor or later.
func (n Number) AtLeast(major, minor int) bool {
	return n.Major > major || n.Major == major && n.Minor >= minor
}
