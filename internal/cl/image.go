package cl

var (
	createImage              = declare("clCreateImage")
	createSampler            = declare("clCreateSampler")
	getSupportedImageFormats = declare("clGetSupportedImageFormats")
	enqueueReadImage         = declare("clEnqueueReadImage")
	enqueueWriteImage        = declare("clEnqueueWriteImage")
	enqueueFillImage         = declare("clEnqueueFillImage")
	enqueueCopyImage         = declare("clEnqueueCopyImage")
	enqueueCopyImageToBuffer = declare("clEnqueueCopyImageToBuffer")
	enqueueCopyBufferToImage = declare("clEnqueueCopyBufferToImage")
	enqueueMapImage          = declare("clEnqueueMapImage")
)

// Format is cl_image_format.
type Format struct{ Order, Type uint32 }

// ImageDesc is cl_image_desc.
type ImageDesc struct {
	Type                            uint32
	Width, Height, Depth, ArraySize int
	_, _                            int    // pitches
	_, _                            uint32 // mip levels and samples
	Buffer                          Handle
}

// CreateImage is clCreateImage. The pixels of host are tightly packed.
func CreateImage(context Handle, flags uint64, format Format, desc ImageDesc, host []byte) (Handle, error) {
	f := newFrame()
	return f.callForResult(createImage, context, uintptr(flags), passPointer(f, &format), passPointer(f, &desc), passSlice(f, host), f.passStatusOut())
}

// GetSupportedImageFormats is clGetSupportedImageFormats.
func GetSupportedImageFormats(context Handle, flags uint64, imageType uint32) ([]Format, error) {
	return queryList[Format](getSupportedImageFormats, context, uintptr(flags), uintptr(imageType))
}

// CreateSampler is clCreateSampler, which every version of OpenCL has.
func CreateSampler(context Handle, normalized bool, addressing, filter uint32) (Handle, error) {
	f := newFrame()
	return f.callForResult(createSampler, context, encodeBool(normalized), uintptr(addressing), uintptr(filter), f.passStatusOut())
}

// ReadImage is clEnqueueReadImage into tightly packed pixels.
func (c *Command) ReadImage(image Handle, origin, region [3]int, dst []byte) error {
	return c.enqueue(enqueueReadImage, image, encodeBool(c.Blocking), c.passSizes(origin), c.passSizes(region), 0, 0, passSlice(&c.frame, dst))
}

// WriteImage is clEnqueueWriteImage from tightly packed pixels.
func (c *Command) WriteImage(image Handle, origin, region [3]int, src []byte) error {
	return c.enqueue(enqueueWriteImage, image, encodeBool(c.Blocking), c.passSizes(origin), c.passSizes(region), 0, 0, passSlice(&c.frame, src))
}

// FillImage is clEnqueueFillImage. The color is the bits of four floats or integers.
func (c *Command) FillImage(image Handle, color [4]uint32, origin, region [3]int) error {
	return c.enqueue(enqueueFillImage, image, passPointer(&c.frame, &color), c.passSizes(origin), c.passSizes(region))
}

// CopyImage is clEnqueueCopyImage.
func (c *Command) CopyImage(src, dst Handle, srcOrigin, dstOrigin, region [3]int) error {
	return c.enqueue(enqueueCopyImage, src, dst, c.passSizes(srcOrigin), c.passSizes(dstOrigin), c.passSizes(region))
}

// CopyImageToBuffer is clEnqueueCopyImageToBuffer.
func (c *Command) CopyImageToBuffer(image, buffer Handle, origin, region [3]int, offset int) error {
	return c.enqueue(enqueueCopyImageToBuffer, image, buffer, c.passSizes(origin), c.passSizes(region), uintptr(offset))
}

// CopyBufferToImage is clEnqueueCopyBufferToImage.
func (c *Command) CopyBufferToImage(buffer, image Handle, offset int, origin, region [3]int) error {
	return c.enqueue(enqueueCopyBufferToImage, buffer, image, uintptr(offset), c.passSizes(origin), c.passSizes(region))
}

// MapImage is clEnqueueMapImage.
func (c *Command) MapImage(image Handle, flags uint64, origin, region [3]int) (address uintptr, rowPitch, slicePitch int, err error) {
	pitches := new([2]int)
	address, err = c.enqueueMap(enqueueMapImage, image, encodeBool(c.Blocking), uintptr(flags), c.passSizes(origin), c.passSizes(region),
		passPointer(&c.frame, &pitches[0]), passPointer(&c.frame, &pitches[1]))
	return address, pitches[0], pitches[1], err
}
