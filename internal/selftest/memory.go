package selftest

import (
	_ "embed"
	"slices"

	"github.com/goccl/goccl/ccl"
)

//go:embed images.cl
var imagesSource string

func checkTransfers(f *fixture) {
	q, n := f.queue, f.length
	expected := generateRandom(n, 1)
	buffer := f.upload(expected)
	f.requireContents("create buffer", expected, buffer)

	update := generateRandom(n/2, 2)
	abortOnError(buffer.Slice(3, n).Write(q, update))
	copy(expected[3:], update)
	f.requireContents("write", expected, buffer)

	abortOnError(buffer.Slice(5, 105).Fill(q, 0xA1B2C3D4))
	copy(expected[5:], slices.Repeat([]uint32{0xA1B2C3D4}, 100))
	f.requireContents("fill", expected, buffer)

	abortOnError(buffer.Slice(1, 201).CopyTo(q, buffer.Slice(n-200, n)))
	copy(expected[n-200:], expected[1:201])
	f.requireContents("copy", expected, buffer)

	abortOnError(buffer.WriteRect(q, ccl.Rect(3, 4).At(2, 1).In(10, 10), update[:12], ccl.Rect(3, 4)))
	for row := range 4 {
		copy(expected[(1+row)*10+2:], update[3*row:][:3])
	}
	f.requireContents("rectangular write", expected, buffer)

	mapping := must(buffer.Map(q, ccl.MapReadWrite))
	mapped := slices.Clone(mapping.Data())
	slices.Reverse(mapping.Data())
	abortOnError(mapping.Unmap())
	requireElements("map", expected, mapped)
	slices.Reverse(expected)
	f.requireContents("unmap", expected, buffer)

	pinned := f.Add(ccl.NewPinned[uint32](f.ctx, n))
	abortOnError(must(buffer.EnqueueRead(q, pinned.Data())).Wait())
	requireElements("non-blocking read into pinned memory", expected, pinned.Data())

	// No pattern size of clEnqueueFillBuffer has 12 bytes.
	triples := f.allocate[[3]uint32](n)
	abortOnError(triples.Fill(q, [3]uint32{1, 2, 3}))
	f.requireContents("fill with 12 bytes", slices.Repeat([][3]uint32{{1, 2, 3}}, n), triples)
}

// From a length of 200,000, a context that stages transfers allocates its ring in the first round.
func checkLargeTransfers(f *fixture) {
	data := generateRandom(min(48*f.length, f.device.MaxAllocSize()/4), 1)
	buffer, actual := f.allocate[uint32](len(data)), make([]uint32, len(data))
	for range 3 {
		slices.Reverse(data)
		abortOnError(buffer.Write(f.queue, data))
		f.requireContents("blocking round trip", data, buffer)

		slices.Reverse(data)
		must(buffer.EnqueueWrite(f.queue, data))
		abortOnError(must(buffer.EnqueueRead(f.queue, actual)).Wait())
		requireElements("non-blocking round trip", data, actual)
	}
}

func checkSubBuffers(f *fixture) {
	origin := f.allocate[uint32](1).SubBufferAlignment()
	expected := generateRandom(2*origin+f.length, 1)
	parent := f.upload(expected)
	outer := f.Add(ccl.NewSubBuffer(parent, origin, len(expected)))
	inner := f.Add(ccl.NewSubBuffer(outer, origin, origin+100))
	f.incrementOnDevice(inner, expected[2*origin:][:100])
	f.requireContents("launch on a nested sub-buffer", expected, parent)
	f.requireContents("read of a sub-buffer", expected[origin:], outer)
}

func checkPools(f *fixture) {
	pool := f.Add(ccl.NewPool(f.queue))
	for round := range uint64(3) {
		// From the second round, these reuse the blocks of the previous one.
		scope := f.Add(ccl.NewScope(), nil)
		var buffers []*ccl.Buffer[uint32]
		var expected [][]uint32
		for _, length := range []int{1, 100, 100, f.length} {
			data := generateRandom(length, 10*round+uint64(len(buffers)))
			buffer := scope.Add(must(ccl.NewPooledBuffer[uint32](pool, length)), nil)
			abortOnError(buffer.Write(f.queue, data))
			buffers, expected = append(buffers, buffer), append(expected, data)
		}
		f.incrementOnDevice(buffers[1], expected[1])
		for i, buffer := range buffers {
			f.requireContents("pooled buffer", expected[i], buffer)
		}
		f.Detach(scope).Destroy()
	}
}

func checkSVM(f *fixture) {
	skipUnless(f.device.Sharing() >= ccl.CoarseGrain, "the device has no shared virtual memory")
	expected := generateRandom(f.length, 1)
	buffer := f.Add(ccl.NewSVMBuffer[uint32](f.ctx, f.length, ccl.CoarseGrain))
	mapping := must(buffer.Map(f.queue, ccl.MapDiscard))
	copy(mapping.Data(), expected)
	abortOnError(mapping.Unmap())
	f.incrementOnDevice(buffer, expected)
	f.requireContents("launch on shared virtual memory", expected, buffer)
}

func checkImages(f *fixture) {
	skipUnless(f.device.HasImages(), "the device has no images")
	const width, height = 37, 21
	format := ccl.ImageFormat{Order: ccl.OrderRGBA, Type: ccl.ChannelUInt8}
	pixels := generateSlice(width*height, func(i int) ccl.UChar4 { return ccl.UChar4{uint8(i), uint8(i >> 8), uint8(3 * i), 255} })
	source := f.Add(ccl.NewImageFrom(f.ctx, format, ccl.Image2D.Of(width, height), pixels))
	destination := f.Add(ccl.NewImage[ccl.UChar4](f.ctx, format, ccl.Image2D.Of(height, width)))
	sampler := f.Add(ccl.NewSampler(f.ctx, ccl.Sampling{}))
	abortOnError(f.buildProgram(f.ctx, imagesSource).Launch("transpose", f.queue, ccl.Range(width, height), destination, source, sampler))
	expected := generateSlice(width*height, func(i int) ccl.UChar4 { return pixels[i%height*width+i/height] })
	requireElements("transpose of an image", expected, must(destination.ReadAll(f.queue)))
}
