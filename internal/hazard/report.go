package hazard

import (
	"fmt"

	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/display"
	"github.com/goccl/goccl/internal/registry"
)

// A command is reported once for each reportKey of the accesses that it conflicts with.
type reportKey struct {
	callSite *registry.Stack
	objectID uint64
}

func newReportKey(a *access) reportKey { return reportKey{a.op.callSite, a.memory.Entry.ID()} }

var modeNames = map[command.AccessMode]string{command.Read: "read", command.Write: "write", command.Atomic: "atomic access"}

// describeAccess returns text such as "write by kernel scale".
func (op *operation) describeAccess(mode command.AccessMode) string {
	if op.kernelName != "" {
		return modeNames[mode] + " by kernel " + display.EscapeControls(op.kernelName)
	}
	return modeNames[mode] + " by " + op.kind.Name
}

// reportConflict reports the command that was submitted later. offset is in the allocation.
func reportConflict(earlier, later *access, earlierMode, laterMode command.AccessMode, offset int) {
	later.op.reported = append(later.op.reported, newReportKey(earlier))
	entry := &later.memory.Entry
	finding := registry.Finding{
		Problem: "race on " + entry.Class().Name, At: *later.op.callSite,
		Detail: fmt.Sprintf("%s, first at byte offset %d", later.op.describeAccess(laterMode), offset-later.memory.Origin),
		Site:   "unordered with the " + earlier.op.describeAccess(earlierMode), OtherAt: *earlier.op.callSite,
	}
	if earlier.op.isMapping {
		finding.Problem, finding.Site = "access to mapped "+entry.Class().Name, "mapped for reading"
		if earlierMode == command.Write {
			finding.Site = "mapped for writing"
		}
	}
	entry.ReportViolation(finding, 1)
}

// reportModifiedSlice is called within the program's call that ends the check of w.
func reportModifiedSlice(w *pendingWrite) {
	var stack rawStack
	stack.capture()
	entry := &w.memory.Entry
	entry.ReportViolation(registry.Finding{
		Problem: "slice modified during its write to " + entry.Class().Name, At: *w.op.callSite,
		Site: "modified before the call", OtherAt: stack.trim(),
	}, 1)
}
