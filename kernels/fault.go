package kernels

import (
	"fmt"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/internal/memview"
)

// A faultRecord is what kernels that check indexes or offsets leave for the host. It starts as zero.
type faultRecord struct {
	invertedPosition uint32 // see fault.cl
	hasLongSegments  uint32 // see segments.cl
}

// getPosition returns the lowest position that report_fault was given.
func (r faultRecord) getPosition() (position int, isFaulty bool) {
	return int(^r.invertedPosition), r.invertedPosition != 0
}

// enqueueAndReadFault is enqueue for a body whose kernels may write to fault. It waits for them.
func enqueueAndReadFault(name string, q *ccl.Queue, body func(w *workspace, fault array)) (record faultRecord, err error) {
	err = enqueueAndReadBytes(name, q, memview.BytesOf(&record), true, body)
	return record, err
}

// enqueueAndCheckIndexes is enqueueAndReadFault for a body that writes dst, and checks
// indexes against the array that it returns.
func enqueueAndCheckIndexes[I Integer](name string, q *ccl.Queue, dst ccl.Span, indexes ccl.Region[I], body func(w *workspace, fault array) array) error {
	var indexed array
	record, err := enqueueAndReadFault(name, q, func(w *workspace, fault array) { indexed = body(w, fault) })
	if position, isFaulty := record.getPosition(); isFaulty && err == nil {
		err = wrapError(name, newArgumentError("%s is out of range for %s, which has %d elements",
			describeInputElement(q, "indexes", indexes, position, dst), indexed.name, indexed.length))
	}
	return err
}

// describeInputElement returns a text such as "indexes[2] = -1". It omits the value if the call may
// have overwritten it through dst, or if the host cannot read it.
func describeInputElement[I Integer](q *ccl.Queue, name string, input ccl.Region[I], position int, dst ccl.Span) string {
	element, value := input.View().Slice(position, position+1), make([]I, 1)
	if ccl.Overlap(element, dst) || element.Read(q, value) != nil {
		return fmt.Sprintf("%s[%d]", name, position)
	}
	return fmt.Sprintf("%s[%d] = %d", name, position, value[0])
}
