package selftest

import (
	_ "embed"
	"slices"

	"github.com/goccl/goccl/ccl"
)

//go:embed launches.cl
var launchesSource string

// incrementOnDevice adds 1 to each element of buffer with a kernel, and to each of expected on the host.
func (f *fixture) incrementOnDevice(buffer *ccl.Buffer[uint32], expected []uint32) {
	abortOnError(f.buildProgram(f.ctx, launchesSource).Launch("increment", f.queue, ccl.Range(buffer.Len()), buffer))
	incrementElements(expected)
}

func incrementElements(data []uint32) {
	for i := range data {
		data[i]++
	}
}

func checkLaunches(f *fixture) {
	program := f.buildProgram(f.ctx, launchesSource)
	type parameters struct {
		Tag    uint8
		Offset int64
	}
	result := f.allocate[ccl.Long4](1)
	abortOnError(program.Launch("combine", f.queue, ccl.Range(1), result, -7, 2.5, ccl.Int4{9, 0, 0, 4}, parameters{3, 1 << 40}))
	f.requireContents("launch with scalar, vector and struct arguments", []ccl.Long4{{-7, 10, 5, 1<<40 + 3}}, result)

	// At a prime length, the library splits the range into several launches.
	expected := generateRandom(f.length+7, 1)
	buffer := f.upload(expected)
	abortOnError(program.Launch("increment", f.queue, ccl.Range(f.length).Offset(5), buffer))
	incrementElements(expected[5:][:f.length])
	f.requireContents("launch with an offset", expected, buffer)
}

func checkWorkGroups(f *fixture) {
	program := f.buildProgram(f.ctx, launchesSource)

	const height = 31
	width := min(f.length/height, 1<<16)
	kernel, coordinates := must(program.Kernel("store_coordinates")), f.allocate[uint32](width*height)
	abortOnError(kernel.Launch(f.queue, must(kernel.SuggestWorksizes(f.device, width, height)), coordinates, width, height))
	f.requireContents("launch with suggested sizes",
		generateSlice(width*height, func(i int) uint32 { return uint32(i/width<<16 | i%width) }), coordinates)

	// The largest group that the driver reports, with half of the local memory: a driver may reserve some.
	const groupCount = 3
	kernel, tileLength := must(program.Kernel("reverse_groups")), f.device.LocalMemSize()/2/4
	groupSize := min(must(kernel.WorkGroupInfo(f.device)).MaxSize, f.device.MaxWorkItemSizes()[0], tileLength)
	expected := generateRandom(groupCount*groupSize, 1)
	data, counter := f.upload(expected), f.upload([]uint32{0})
	abortOnError(kernel.Launch(f.queue, ccl.Range(len(expected)).Local(groupSize), data, ccl.Local[uint32](tileLength), tileLength, counter))
	for group := range slices.Chunk(expected, groupSize) {
		slices.Reverse(group)
	}
	f.requireContents("launch with local memory", expected, data)
	f.requireContents("atomic count of groups", []uint32{groupCount}, counter)
}
