package kernels

import "strings"

// helperSeparator ends each source that WithHelpers puts before an expression.
const helperSeparator = "\n// kernels: end of helpers\n"

// WithHelpers returns an expression that may call the functions of source, which is
// OpenCL C and may use the type T and the structs among the inputs. The result is valid
// wherever an expression is, also in [Custom] and as expr of another WithHelpers.
// In source, comparisons, casts, min, max and clamp follow the rules of OpenCL C.
func WithHelpers(source, expr string) string { return source + helperSeparator + expr }

// splitHelpers undoes any number of calls of WithHelpers.
func splitHelpers(text string) (helpers []string, expr string) {
	parts := strings.Split(text, helperSeparator)
	return parts[:len(parts)-1], parts[len(parts)-1]
}
