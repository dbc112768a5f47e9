package memcheck_test

import (
	"os"
	"path"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
)

// codeOffset matches the PC offset in a goroutine dump, which depends on the compiler.
var codeOffset = regexp.MustCompile(` \+0x[0-9a-f]+`)

// localRace matches the report of a race in a kernel. Its numbers depend on the order in
// which the device runs work-items.
var localRace = regexp.MustCompile(`(race on local .*) \(\d+ times\): index \d+(.*\n.*\n +first by work-item) \d+`)

func maskLocalRace(text string) string { return localRace.ReplaceAllString(text, "$1$2") }

// newDocumentedRecorder returns a recorder whose report, with relative paths, must appear verbatim
// in docs/memcheck.md.
func newDocumentedRecorder(t *testing.T) *recorder {
	r := new(recorder)
	_, file, _, _ := runtime.Caller(0)
	t.Cleanup(func() {
		report := codeOffset.ReplaceAllString(strings.ReplaceAll(r.finish(), path.Dir(file)+"/", ""), "")
		manual, err := os.ReadFile("../docs/memcheck.md")
		require.NoError(t, err)
		if !strings.Contains(maskLocalRace(string(manual)), "```text\n"+maskLocalRace(report)+"\n```") {
			t.Errorf("docs/memcheck.md does not show this report:\n%s", report)
		}
	})
	return r
}

// injectFailure makes the named driver function execute and then return CL_OUT_OF_RESOURCES.
func injectFailure(function string) (restore func()) {
	return cl.Intercept(func(c *cl.Call) {
		if c.Do(); c.Func.Name == function {
			c.Status = clerr.OutOfResources
		}
	})
}
