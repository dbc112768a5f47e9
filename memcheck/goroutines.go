package memcheck

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.uber.org/goleak"

	"github.com/goccl/goccl/internal/registry"
)

var (
	// goroutinePattern matches one goroutine in goleak's error: its state, its stack,
	// and its go statement.
	goroutinePattern = regexp.MustCompile(`Goroutine \d+ in state ([^,]*).*\n((?:.+\n)*?)created by (.*\n\t.*:\d+)`)
	// framePattern matches one call of a stack: its function, its location, and that location's file.
	framePattern = regexp.MustCompile(`(.*)\n\t((.*):\d+)`)
	// dependencyFilePattern matches a file of a required module, with or without -trimpath.
	dependencyFilePattern = regexp.MustCompile(`@v\d+\.|/vendor/`)
)

func (o *options) addGoroutines(r *report) {
	// Deferred releases end unaided, but on a loaded machine later than goleak's retries.
	ignored := append(slices.Clone(o.goroutines), goleak.IgnoreAnyFunction(registry.Module+"internal/reclaim.(*Queue).run"))
	if len(registry.Scopes()) > 0 {
		// The poller belongs to a live context, which is either reported or in the baseline.
		ignored = append(ignored, goleak.IgnoreAnyFunction(registry.Module+"internal/sched.(*poller).run"))
	}
	err := goleak.Find(ignored...)
	if err == nil {
		return
	}
	matches := goroutinePattern.FindAllStringSubmatch(err.Error(), -1)
	for _, m := range matches {
		stack := strings.Split(strings.TrimSpace(strings.ReplaceAll(m[2], "\t", "    ")), "\n")
		r.add(finding{location: locateGoroutine(m[2] + m[3]), problem: "leaked goroutine", remark: "in state " + m[1], exampleLines: stack}, 1)
	}
	if len(matches) == 0 {
		r.add(finding{problem: err.Error()}, 1)
	}
}

// locateGoroutine returns the outermost user location in stack, which ends with the go statement.
// That statement is uninformative if it is in a helper such as WaitGroup.Go. Without a user frame,
// it returns a location in a dependency, or else the go statement.
func locateGoroutine(stack string) string {
	var fallback string
	calls := framePattern.FindAllStringSubmatch(stack, -1)
	for _, call := range slices.Backward(calls) {
		switch function, location, file := call[1], call[2], call[3]; {
		case !registry.IsUserCode(function, file):
		case dependencyFilePattern.MatchString(file):
			fallback = cmp.Or(fallback, location)
		default:
			return location
		}
	}
	return cmp.Or(fallback, calls[len(calls)-1][2])
}
