package compiler

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/signature"
)

var (
	commentPattern = regexp.MustCompile(`/(?:/[^\n]*|\*(?s:.*?)\*/)`)
	headerPattern  = regexp.MustCompile(`kernel\s[^{;]*`)
	// plainHeader matches a header that uses no macro outside its parameters, and captures those.
	plainHeader   = regexp.MustCompile(`^kernel\s+(?:__attribute__\s*\(\(.*\)\)\s*)*void\s+\w+(?:\s*##\s*\w+)*\s*\((?:\s*(?:void\s*)?|([^()]*))\)\s*$`)
	parameterName = regexp.MustCompile(`\w*\s*$`)
)

// mayNeedProbe reports false if the kernels of text evidently have only built-in parameter
// types, so that such a program is not parsed. The answer affects only the build time:
// the driver's argument info decides which types are probed.
func mayNeedProbe(text string) bool {
	text = commentPattern.ReplaceAllString(text, " ")
	if !slices.ContainsFunc([]string{"typedef", "struct", "union", "enum"}, func(keyword string) bool { return strings.Contains(text, keyword) }) {
		return false
	}
	for _, header := range headerPattern.FindAllString(text, -1) {
		match := plainHeader.FindStringSubmatch(header)
		if match == nil {
			return true
		}
		for parameter := range strings.SplitSeq(match[1], ",") {
			if parameter != "" && !signature.IsBuiltIn(parameterName.ReplaceAllString(parameter, "")) {
				return true
			}
		}
	}
	return false
}
