package cl

var (
	createBuffer       = declare("clCreateBuffer")
	createSubBuffer    = declare("clCreateSubBuffer")
	enqueueReadBuffer  = declare("clEnqueueReadBuffer")
	enqueueWriteBuffer = declare("clEnqueueWriteBuffer")
	enqueueCopyBuffer  = declare("clEnqueueCopyBuffer")
	enqueueFillBuffer  = declare("clEnqueueFillBuffer")
	enqueueMapBuffer   = declare("clEnqueueMapBuffer")
	enqueueUnmap       = declare("clEnqueueUnmapMemObject")
	enqueueMigrate     = declare("clEnqueueMigrateMemObjects")
)

// CreateBuffer is clCreateBuffer.
func CreateBuffer(context Handle, flags uint64, size int, host []byte) (Handle, error) {
	f := newFrame()
	return f.callForResult(createBuffer, context, uintptr(flags), uintptr(size), passSlice(f, host), f.passStatusOut())
}

// CreateSubBuffer is clCreateSubBuffer for a region.
func CreateSubBuffer(parent Handle, flags uint64, origin, size int) (Handle, error) {
	f := newFrame()
	return f.callForResult(createSubBuffer, parent, uintptr(flags), BufferCreateTypeRegion, f.passSizes([3]int{origin, size}), f.passStatusOut())
}

// ReadBuffer is clEnqueueReadBuffer.
func (c *Command) ReadBuffer(mem Handle, offset int, dst []byte) error {
	return c.enqueue(enqueueReadBuffer, mem, encodeBool(c.Blocking), uintptr(offset), uintptr(len(dst)), passSlice(&c.frame, dst))
}

// WriteBuffer is clEnqueueWriteBuffer.
func (c *Command) WriteBuffer(mem Handle, offset int, src []byte) error {
	return c.enqueue(enqueueWriteBuffer, mem, encodeBool(c.Blocking), uintptr(offset), uintptr(len(src)), passSlice(&c.frame, src))
}

// CopyBuffer is clEnqueueCopyBuffer.
func (c *Command) CopyBuffer(src, dst Handle, srcOffset, dstOffset, size int) error {
	return c.enqueue(enqueueCopyBuffer, src, dst, uintptr(srcOffset), uintptr(dstOffset), uintptr(size))
}

// FillBuffer is clEnqueueFillBuffer.
func (c *Command) FillBuffer(mem Handle, pattern []byte, offset, size int) error {
	return c.enqueue(enqueueFillBuffer, mem, passSlice(&c.frame, pattern), uintptr(len(pattern)), uintptr(offset), uintptr(size))
}

// MapBuffer is clEnqueueMapBuffer.
func (c *Command) MapBuffer(mem Handle, flags uint64, offset, size int) (address uintptr, err error) {
	return c.enqueueMap(enqueueMapBuffer, mem, encodeBool(c.Blocking), uintptr(flags), uintptr(offset), uintptr(size))
}

// Unmap is clEnqueueUnmapMemObject, which has no blocking form.
func (c *Command) Unmap(mem Handle, address uintptr) error {
	return c.enqueue(enqueueUnmap, mem, address)
}

// Migrate is clEnqueueMigrateMemObjects.
func (c *Command) Migrate(mems []Handle, flags uint64) error {
	return c.enqueue(enqueueMigrate, uintptr(len(mems)), passSlice(&c.frame, mems), uintptr(flags))
}

// QueryParentBuffer returns the buffer that h is a sub-buffer of and h's origin in
// it, or h and 0.
func QueryParentBuffer(h Handle) (parent Handle, origin int, err error) {
	info := Mems.Info(h)
	if parent, err = QueryValue[Handle](info, MemAssociatedMemobject); err != nil || parent == 0 {
		return h, 0, err
	}
	origin, err = QueryValue[int](info, MemOffset)
	return parent, origin, err
}
