package cl

var (
	enqueueReadBufferRect  = declare("clEnqueueReadBufferRect")
	enqueueWriteBufferRect = declare("clEnqueueWriteBufferRect")
	enqueueCopyBufferRect  = declare("clEnqueueCopyBufferRect")
)

// Strided is the layout of a region in linear memory, in bytes.
type Strided struct{ Offset, RowPitch, SlicePitch int }

// minimizeSlicePitch sets the minimum slice pitch for a region of depth 1, since a driver
// may require Offset plus a whole slice to be within the buffer.
func (s Strided) minimizeSlicePitch(region [3]int) Strided {
	if region[2] == 1 {
		s.SlicePitch = s.RowPitch * region[1]
	}
	return s
}

func (s Strided) computeOrigin() [3]int {
	inSlice := s.Offset % s.SlicePitch
	return [3]int{inSlice % s.RowPitch, inSlice / s.RowPitch, s.Offset / s.SlicePitch}
}

// ReadBufferRect is clEnqueueReadBufferRect.
func (c *Command) ReadBufferRect(mem Handle, from Strided, dst []byte, to Strided, region [3]int) error {
	return c.transferRect(enqueueReadBufferRect, mem, from, dst, to, region)
}

// WriteBufferRect is clEnqueueWriteBufferRect.
func (c *Command) WriteBufferRect(mem Handle, to Strided, src []byte, from Strided, region [3]int) error {
	return c.transferRect(enqueueWriteBufferRect, mem, to, src, from, region)
}

func (c *Command) transferRect(fn *Func, mem Handle, inMem Strided, host []byte, inHost Strided, region [3]int) error {
	inMem, inHost = inMem.minimizeSlicePitch(region), inHost.minimizeSlicePitch(region)
	return c.enqueue(fn, mem, encodeBool(c.Blocking), c.passSizes(inMem.computeOrigin()), c.passSizes(inHost.computeOrigin()), c.passSizes(region),
		uintptr(inMem.RowPitch), uintptr(inMem.SlicePitch), uintptr(inHost.RowPitch), uintptr(inHost.SlicePitch),
		passSlice(&c.frame, host))
}

// CopyBufferRect is clEnqueueCopyBufferRect.
func (c *Command) CopyBufferRect(src Handle, from Strided, dst Handle, to Strided, region [3]int) error {
	from, to = from.minimizeSlicePitch(region), to.minimizeSlicePitch(region)
	return c.enqueue(enqueueCopyBufferRect, src, dst, c.passSizes(from.computeOrigin()), c.passSizes(to.computeOrigin()), c.passSizes(region),
		uintptr(from.RowPitch), uintptr(from.SlicePitch), uintptr(to.RowPitch), uintptr(to.SlicePitch))
}
