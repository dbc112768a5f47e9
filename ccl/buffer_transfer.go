package ccl

// Write copies src to the first len(src) elements of the buffer, on q, and blocks until the copy
// completes. It returns ErrArgument if len(src) exceeds the buffer's length, or if the buffer's
// flags forbid host writes.
func (b *Buffer[T]) Write(q *Queue, src []T) error { return b.View().Write(q, src) }

// Read copies the first len(dst) elements of the buffer to dst, on q, and blocks until the copy
// completes. It returns ErrArgument if len(dst) exceeds the buffer's length, or if the buffer's
// flags forbid host reads. It also returns the error of an earlier command of q that failed, since
// the data may then be stale.
func (b *Buffer[T]) Read(q *Queue, dst []T) error { return b.View().Read(q, dst) }

// ReadAll is Read of the whole buffer into a new slice. It blocks.
func (b *Buffer[T]) ReadAll(q *Queue) ([]T, error) { return b.View().ReadAll(q) }

// Fill enqueues on q a command that sets every element to value, without blocking.
func (b *Buffer[T]) Fill(q *Queue, value T) error { return b.View().Fill(q, value) }

// CopyTo enqueues on q a copy of the buffer to the start of dst, without blocking. It returns
// InvalidValue if dst is shorter, and MemCopyOverlap if the two ranges overlap.
func (b *Buffer[T]) CopyTo(q *Queue, dst Region[T]) error { return b.View().CopyTo(q, dst) }

// EnqueueWrite is Write after the events in wait, without blocking. The caller must not modify src
// until the returned event completes; the library keeps it alive.
func (b *Buffer[T]) EnqueueWrite(q *Queue, src []T, wait ...*Event) (*Event, error) {
	return b.View().EnqueueWrite(q, src, wait...)
}

// EnqueueRead is Read after the events in wait, without blocking. The caller must not access dst
// until the returned event completes.
func (b *Buffer[T]) EnqueueRead(q *Queue, dst []T, wait ...*Event) (*Event, error) {
	return b.View().EnqueueRead(q, dst, wait...)
}

// EnqueueFill is Fill after the events in wait, and returns the command's event.
func (b *Buffer[T]) EnqueueFill(q *Queue, value T, wait ...*Event) (*Event, error) {
	return b.View().EnqueueFill(q, value, wait...)
}

// EnqueueCopyTo is CopyTo after the events in wait, and returns the command's event.
func (b *Buffer[T]) EnqueueCopyTo(q *Queue, dst Region[T], wait ...*Event) (*Event, error) {
	return b.View().EnqueueCopyTo(q, dst, wait...)
}
