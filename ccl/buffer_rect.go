package ccl

// WriteRect copies the box from in src to the box to in the buffer, on q, and blocks until the copy
// completes. It returns ErrArgument if the boxes differ in size or are out of bounds, or if the
// buffer's flags forbid host writes.
func (b *Buffer[T]) WriteRect(q *Queue, to Box, src []T, from Box) error {
	return b.View().WriteRect(q, to, src, from)
}

// ReadRect copies the box from in the buffer to the box to in dst, on q. It blocks and fails as
// [Buffer.Read] does, and validates the boxes as WriteRect does.
func (b *Buffer[T]) ReadRect(q *Queue, from Box, dst []T, to Box) error {
	return b.View().ReadRect(q, from, dst, to)
}

// CopyRectTo enqueues on q a copy of the box from in the buffer to the box to in dst, without
// blocking. It validates the boxes as WriteRect does. They may be in one buffer, but return
// MemCopyOverlap if they share an element.
func (b *Buffer[T]) CopyRectTo(q *Queue, from Box, dst Region[T], to Box) error {
	return b.View().CopyRectTo(q, from, dst, to)
}

// EnqueueWriteRect is WriteRect after the events in wait, without blocking. The caller must not
// modify src until the returned event completes.
func (b *Buffer[T]) EnqueueWriteRect(q *Queue, to Box, src []T, from Box, wait ...*Event) (*Event, error) {
	return b.View().EnqueueWriteRect(q, to, src, from, wait...)
}

// EnqueueReadRect is ReadRect after the events in wait, without blocking. The caller must not
// access dst until the returned event completes.
func (b *Buffer[T]) EnqueueReadRect(q *Queue, from Box, dst []T, to Box, wait ...*Event) (*Event, error) {
	return b.View().EnqueueReadRect(q, from, dst, to, wait...)
}

// EnqueueCopyRectTo is CopyRectTo after the events in wait, and returns the command's event.
func (b *Buffer[T]) EnqueueCopyRectTo(q *Queue, from Box, dst Region[T], to Box, wait ...*Event) (*Event, error) {
	return b.View().EnqueueCopyRectTo(q, from, dst, to, wait...)
}
