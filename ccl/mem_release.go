package ccl

// OnRelease registers f, which is called on its own goroutine when the driver frees the buffer:
// after the last Destroy, and after the commands that use it. The storage of [NewBufferUsing] may
// then be reused. If another binding has retained the handle, free the storage only once the last
// release returns. OnRelease does not block, and returns ErrArgument if f is nil.
func (b *Buffer[T]) OnRelease(f func()) error { return onRelease(b, f) }

func onRelease(m Mem, f func()) error {
	_, err := withWrapper("add a callback to", m, func() (struct{}, error) {
		if f == nil {
			return struct{}{}, errNilCallback
		}
		scheduler := m.memObject().Context.Sched
		return struct{}{}, m.memObject().OnRelease(func() {
			go func() {
				scheduler.ObserveAll() // the commands that used m have completed
				f()
			}()
		})
	})
	return err
}
