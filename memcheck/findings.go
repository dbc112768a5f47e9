package memcheck

import (
	"fmt"
	"slices"
	"time"

	"github.com/goccl/goccl/internal/display"
	"github.com/goccl/goccl/internal/registry"
)

// addLeak reports a leak of e at the oldest candidate call site.
func (r *report) addLeak(e *registry.Entry, ignored *baseline) {
	o := e.Snapshot()
	if mark, isInBaseline := ignored.references[o.ID]; isInBaseline {
		o.SubtractReferences(mark)
	}
	f := finding{problem: "leaked " + o.Kind, name: o.Name, bytes: o.Bytes}
	if describeLeak := e.Class().DescribeLeak; describeLeak != nil {
		f.remark = describeLeak(e)
	}
	if len(o.RefSites) == 0 || o.RefSites[0].Stack == o.Created {
		f.setLocation(&o.Created)
	} else {
		f.problem = "leaked Ref on " + o.Kind
		f.setLocation(&o.RefSites[0].Stack)
		f.addStackLine("created", &o.Created)
	}
	// The counts of a site differ from one object to the next, so they must not split a group.
	candidateCount := 0
	for i, site := range o.RefSites {
		candidateCount += site.Count
		if line := "Ref " + site.Stack.FormatLocation(); i > 0 && !slices.Contains(f.lines, line) {
			f.lines = append(f.lines, line)
		}
	}
	if candidateCount > 1 {
		f.exampleLines = []string{fmt.Sprintf("no Destroy for %d of the %d references acquired at these locations", o.References, candidateCount)}
	}
	if o.References > 0 {
		r.add(f, 1)
	}
}

// addStackLine adds a line with label and the location of s, unless s is empty.
func (f *finding) addStackLine(label string, s *registry.Stack) {
	if !s.IsEmpty() {
		f.lines = append(f.lines, label+" "+s.FormatLocation())
	}
}

func describeViolation(o *registry.Object, v *registry.Finding) finding {
	f := finding{problem: v.Problem, name: o.Name, detail: v.Detail}
	f.setLocation(&v.At, &o.Created)
	if !v.OtherAt.IsEmpty() {
		f.addStackLine(v.Site, &v.OtherAt)
	} else if v.Site != "" {
		f.lines = []string{v.Site}
	}
	if v.Example != "" {
		f.exampleLines = []string{v.Example}
	}
	return f
}

func describeFault(fault *registry.Fault) finding {
	if fault.Kind == registry.Violation {
		return describeViolation(&fault.Object, &fault.Finding)
	}
	o := &fault.Object
	f := finding{name: o.Name, remark: fault.Detail}
	// Prefer the location of the faulting call. It has no user frame if the library or a test's
	// cleanup made the call, and is ambiguous if several kernels had the buffer.
	stacks := []*registry.Stack{&fault.At, &o.Destroyed, &o.Created}
	if len(fault.Launches) > 1 {
		stacks = []*registry.Stack{&o.Created, &fault.At}
	}
	first := f.setLocation(stacks...)
	switch fault.Kind {
	case registry.ExtraDestroy:
		f.problem = "extra Destroy of " + o.Kind
		if o.Destroyed.IsEmpty() {
			f.remark = "it is borrowed, and its owner frees it"
		}
		if first != &fault.At {
			f.addStackLine("the extra Destroy is", &fault.At)
		}
		f.addStackLine("already destroyed", &o.Destroyed)
	case registry.RefAfterFree:
		f.problem = "Ref on destroyed " + o.Kind
		f.addStackLine("destroyed", &o.Destroyed)
	case registry.ReleaseFailed:
		f.problem = "the driver failed to release " + o.Kind
	case registry.NeverCompleted:
		f.problem, f.remark = "abandoned "+o.Kind, "it was destroyed but never completed, which fails the commands that wait for it"
	case registry.OutOfBounds:
		f.problem = "write out of bounds of " + o.Kind
		for _, l := range fault.Launches {
			f.addStackLine("argument of kernel "+display.EscapeControls(l.Kernel)+", first launched", &l.At)
		}
	case registry.RedZoneReadFailed:
		f.problem = "failed to read the red zones of " + o.Kind
	}
	if !o.HasOwner && first != &o.Created { // the library creates owned objects
		f.addStackLine("created", &o.Created)
	}
	return f
}

func describeUnfinishedWork(s *registry.Scope, timeout time.Duration) finding {
	o := s.Root.Snapshot()
	f := finding{problem: "unfinished work in " + o.Kind, name: o.Name}
	f.remark = fmt.Sprintf("commands or calls on destroyed objects are still running after a timeout of %v", timeout)
	f.setLocation(&o.Created)
	return f
}

func describeInternalLeak(e *registry.Entry) finding {
	o := e.Snapshot()
	f := finding{problem: "goccl still holds " + o.Kind, name: o.Name, bytes: o.Bytes}
	f.remark = "no user reference keeps it alive, so this is a bug in goccl"
	f.setLocation(&o.Created)
	return f
}

func describePinnedMemory(bytes int64) finding {
	return finding{
		problem: "Go memory is still pinned", bytes: bytes,
		remark: "the driver has not freed a buffer that uses it; another binding may have retained the handle",
	}
}

func describeEvictedFaults(n int) finding {
	return finding{problem: fmt.Sprintf("%s not shown: the log is limited to the latest %d distinct faults", display.FormatCount(n, "earlier fault"), registry.MaxFaults)}
}
