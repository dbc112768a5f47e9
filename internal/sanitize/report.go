package sanitize

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/display"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sanitize/rewrite"
)

// reportFaults reports the contents of the counters and the log, which words holds.
func (c *check) reportFaults(words []uint32, logLength int) {
	records := make([]rewrite.Record, min(logLength, rewrite.LogCapacity))
	_, _ = binary.Decode(memview.Bytes(words[c.program.rewritten.LogOffset():]), binary.NativeEndian, records) // words is long enough
	first := map[uint32]rewrite.Record{}
	for _, r := range records {
		if earlier, exists := first[r.Counter]; !exists || r.WorkItem < earlier.WorkItem {
			first[r.Counter] = r
		}
	}
	// Faults at one line become one entry, which describes the first to be reported.
	for _, r := range slices.SortedFunc(maps.Values(first), func(a, b rewrite.Record) int {
		return cmp.Or(cmp.Compare(a.WorkItem, b.WorkItem), cmp.Compare(a.Counter, b.Counter))
	}) {
		counter := words[r.Counter*rewrite.CounterWords:]
		entry, finding := c.describeFault(r)
		entry.ReportViolation(finding, int(counter[0])+int(counter[1])<<32)
	}
}

// An object is the buffer or variable of a fault.
type object struct {
	// entry is the buffer's. For any other object it is the context's, and label has the name.
	entry       *registry.Entry
	label       string
	elementSize int
	isNull      bool
}

func (c *check) findObject(r rewrite.Record) object {
	o := object{entry: c.program.sanitizer.scope.Root, elementSize: int(r.ElementSize)}
	switch id := int(r.Object >> rewrite.ObjectIDShift); {
	case id == rewrite.NullID:
		o.label, o.isNull = "a NULL pointer", true
	case id >= rewrite.FirstVariableID:
		v := c.program.rewritten.Variables[id-rewrite.FirstVariableID]
		o.label = v.Space + " variable " + v.Name
	default:
		a, p := &c.invocation.Arguments[id], &c.invocation.Kernel.Params[id]
		name := cmp.Or(p.Name, fmt.Sprint(id))
		switch {
		case a.Memory != nil:
			o.entry, o.label, o.elementSize = a.Entry, "argument "+name+", buffer", a.Memory.ElementSize
		case a.LocalSize > 0:
			o.label, o.elementSize = "local argument "+name, p.Type.Size
		default:
			o.label, o.isNull = "argument "+name+", which is NULL", true
		}
	}
	o.elementSize = max(o.elementSize, 1)
	return o
}

func (c *check) describeFault(r rewrite.Record) (*registry.Entry, registry.Finding) {
	o, verb := c.findObject(r), describeAccess(r.Access)
	f := registry.Finding{At: c.stack, Example: c.describeWorkItem(r.WorkItem)}
	sites := c.locateAccess(r.Access)
	isInBounds := r.Offset >= 0 && uint64(r.Offset)+uint64(r.Bytes) <= r.Size
	switch f.Detail = o.formatIndexes(r); {
	case r.Counter%2 == 1:
		// Either access of a pair may be the one that finds the race.
		pair := []uint32{r.Access}
		if r.OtherAccess > 1 {
			pair = []uint32{min(r.Access, r.OtherAccess), max(r.Access, r.OtherAccess)}
		}
		var accesses []string
		for _, access := range pair {
			accesses = append(accesses, describeAccess(access)+" at "+c.locateAccess(access))
		}
		f.Problem, sites = "race on "+o.label, strings.Join(accesses, " and ")+", with no barrier between them"
	case o.isNull:
		f.Problem, f.Detail = verb+" through "+o.label, ""
	case !isInBounds:
		f.Problem = verb + " out of bounds of " + o.label
	case r.Object&rewrite.ObjectUnwritable != 0:
		f.Problem = verb + " of ReadOnly " + o.label
	default:
		f.Problem = "read of WriteOnly " + o.label
	}
	if r.Counter%2 == 0 {
		sites = "at " + sites
	}
	f.Site = "in kernel " + display.EscapeControls(c.function) + ", " + sites
	return o.entry, f
}

func describeAccess(access uint32) string {
	switch {
	case access&rewrite.AccessAtomic != 0:
		return "atomic access"
	case access&rewrite.AccessWrites != 0:
		return "write"
	}
	return "read"
}

func (c *check) locateAccess(access uint32) string {
	return display.EscapeControls(c.program.rewritten.Sites[access>>rewrite.SiteShift].String())
}

// formatIndexes formats the range of r in elements of o.
func (o object) formatIndexes(r rewrite.Record) string {
	size := int64(o.elementSize)
	toIndex := func(offset int64) int64 { return (offset - (offset%size+size)%size) / size }
	first, last := toIndex(r.Offset), toIndex(r.Offset+int64(r.Bytes)-1)
	if last > first {
		return fmt.Sprintf("indexes %d to %d, with length %d", first, last, r.Size/uint64(size))
	}
	return fmt.Sprintf("index %d, with length %d", first, r.Size/uint64(size))
}

// describeWorkItem returns "" if the IDs of the launch do not fit in a record.
func (c *check) describeWorkItem(linearID uint32) string {
	extents := c.getExtents()
	if float64(extents[0])*float64(extents[1])*float64(extents[2]) > 1<<32 {
		return ""
	}
	var ids []string
	for d, rest := 0, uint64(linearID); d < c.invocation.Range().Global.Dims; d, rest = d+1, rest/extents[d] {
		ids = append(ids, fmt.Sprint(rest%extents[d]))
	}
	if len(ids) == 1 {
		return "first by work-item " + ids[0]
	}
	return "first by work-item (" + strings.Join(ids, ", ") + ")"
}
