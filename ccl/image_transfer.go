package ccl

// Write copies src to the image, on q, and blocks until the copy completes. It returns ErrArgument
// unless len(src) is the image's pixel count, or if the image's flags forbid host writes.
func (img *Image[T]) Write(q *Queue, src []T) error { return img.View().Write(q, src) }

// Read copies the image to dst, on q. It blocks and fails as [Buffer.Read] does, except that
// len(dst) must equal the image's pixel count.
func (img *Image[T]) Read(q *Queue, dst []T) error { return img.View().Read(q, dst) }

// ReadAll is Read into a new slice. It blocks.
func (img *Image[T]) ReadAll(q *Queue) ([]T, error) { return img.View().ReadAll(q) }

// Fill enqueues on q a command that sets every pixel to value, without blocking.
func (img *Image[T]) Fill(q *Queue, value T) error { return img.View().Fill(q, value) }

// CopyTo enqueues on q a copy of the image to the origin of dst, without blocking. It returns
// ErrArgument if dst is smaller, has another format or overlaps the image, and ErrNotSupported for
// a 1D array on a driver that copies those incorrectly.
func (img *Image[T]) CopyTo(q *Queue, dst ImageRegion[T]) error { return img.View().CopyTo(q, dst) }

// CopyToBuffer enqueues on q a copy of the pixels, in row-major order, to the start of dst, without
// blocking. It returns ErrArgument if dst is too short or overlaps the image, and ErrNotSupported
// as CopyTo does.
func (img *Image[T]) CopyToBuffer(q *Queue, dst Region[T]) error {
	return img.View().CopyToBuffer(q, dst)
}

// CopyFromBuffer is CopyToBuffer in the other direction, from the start of src.
func (img *Image[T]) CopyFromBuffer(q *Queue, src Region[T]) error {
	return img.View().CopyFromBuffer(q, src)
}

// Map is [Buffer.Map] for an image, and blocks. The rows may be padded: see [Mapping.Pitch].
func (img *Image[T]) Map(q *Queue, mode MapMode) (*Mapping[T], error) { return img.View().Map(q, mode) }

// EnqueueWrite is Write after the events in wait, without blocking. The caller must not modify src
// until the returned event completes.
func (img *Image[T]) EnqueueWrite(q *Queue, src []T, wait ...*Event) (*Event, error) {
	return img.View().EnqueueWrite(q, src, wait...)
}

// EnqueueRead is Read after the events in wait, without blocking. The caller must not access dst
// until the returned event completes.
func (img *Image[T]) EnqueueRead(q *Queue, dst []T, wait ...*Event) (*Event, error) {
	return img.View().EnqueueRead(q, dst, wait...)
}

// EnqueueFill is Fill after the events in wait, and returns the command's event.
func (img *Image[T]) EnqueueFill(q *Queue, value T, wait ...*Event) (*Event, error) {
	return img.View().EnqueueFill(q, value, wait...)
}

// EnqueueCopyTo is CopyTo after the events in wait, and returns the command's event.
func (img *Image[T]) EnqueueCopyTo(q *Queue, dst ImageRegion[T], wait ...*Event) (*Event, error) {
	return img.View().EnqueueCopyTo(q, dst, wait...)
}

// EnqueueCopyToBuffer is CopyToBuffer after the events in wait, and returns the command's event.
func (img *Image[T]) EnqueueCopyToBuffer(q *Queue, dst Region[T], wait ...*Event) (*Event, error) {
	return img.View().EnqueueCopyToBuffer(q, dst, wait...)
}

// EnqueueCopyFromBuffer is CopyFromBuffer after the events in wait, and returns the command's
// event.
func (img *Image[T]) EnqueueCopyFromBuffer(q *Queue, src Region[T], wait ...*Event) (*Event, error) {
	return img.View().EnqueueCopyFromBuffer(q, src, wait...)
}

// EnqueueMap is [Buffer.EnqueueMap] for an image. It does not block.
func (img *Image[T]) EnqueueMap(q *Queue, mode MapMode, wait ...*Event) (*Mapping[T], *Event, error) {
	return img.View().EnqueueMap(q, mode, wait...)
}
