package main

import (
	"fmt"
	"slices"

	"github.com/goccl/goccl/ccl"
)

func init() {
	var cases []benchCase
	for _, a := range []area{{32, 32}, {3840, 2160}} {
		cases = append(cases, a.writeRect(), a.readRect(), a.copyRect(),
			a.writeImage(), a.readImage(), a.imageFrom(), a.fillImage(), a.copyImage(), a.mapImage(), a.sampleImage())
	}
	large := area{4096, 4096} // 64 MB
	for _, c := range []benchCase{large.writeRect(), large.readRect(), large.writeImage(), large.readImage()} {
		c.slow = true
		cases = append(cases, c)
	}
	register(group{name: "images", order: 35, peers: defaultPeers, cases: cases})
}

// An area is the size of a rectangle of words, or of an image with a word for each pixel.
type area struct{ width, height int }

func (a area) len() int { return a.width * a.height }

func (a area) bench(name, workload string, expected func(ops int) uint32, setup func(*session) trial) benchCase {
	return benchCase{
		name: fmt.Sprintf("%s, %d × %d", name, a.width, a.height), workload: fmt.Sprint(workload, " ", a.width, a.height),
		bytes: 4 * a.len(), expected: expected, setup: setup,
	}
}

// boxes returns the area on its own, and as the right half of an array.
func (a area) boxes() (packed, right ccl.Box) {
	packed = ccl.Rect(a.width, a.height)
	return packed, packed.At(a.width, 0).In(2 * a.width)
}

// computeRightHalfChecksum is the checksum of that half of an array that holds the pattern.
func (a area) computeRightHalfChecksum() uint32 {
	var half []uint32
	for row := range slices.Chunk(makePattern(2*a.len()), 2*a.width) {
		half = append(half, row[a.width:]...)
	}
	return checksum(half)
}

func (a area) writeRect() benchCase {
	expected := func(ops int) uint32 {
		var array []uint32
		for row := range slices.Chunk(makePattern(a.len()), a.width) {
			array = append(append(array, make([]uint32, a.width)...), row...)
		}
		array[len(array)-1] = uint32(ops)
		return checksum(array)
	}
	return a.bench("WriteRect", "write_rect", expected, func(s *session) trial {
		b, src := s.zeros(2*a.len()), makePattern(a.len())
		packed, right := a.boxes()
		return trial{sum: s.newChecksumFunc(b), step: func(op int) error {
			src[len(src)-1] = uint32(op + 1)
			return b.WriteRect(s.q, right, src, packed)
		}}
	})
}

func (a area) readRect() benchCase {
	return a.bench("ReadRect", "read_rect", expectConstant(a.computeRightHalfChecksum), func(s *session) trial {
		b, dst := s.buffer(makePattern(2*a.len())), makePattern(a.len())
		packed, right := a.boxes()
		return trial{sum: func() uint32 { return checksum(dst) }, step: func(int) error {
			dst[len(dst)-1] = 0
			return b.ReadRect(s.q, right, dst, packed)
		}}
	})
}

func (a area) copyRect() benchCase {
	return a.bench("CopyRectTo", "copy_rect", expectConstant(a.computeRightHalfChecksum), func(s *session) trial {
		src, dst := s.buffer(makePattern(2*a.len())), s.zeros(a.len())
		packed, right := a.boxes()
		return trial{sum: s.newChecksumFunc(dst), step: func(int) error { return src.CopyRectTo(s.q, right, dst, packed) }}
	})
}

func (a area) newImage(s *session, words []uint32) (*ccl.Image[uint32], error) {
	return ccl.NewImageFrom(s.ctx, ccl.ImageFormat{Order: ccl.OrderRGBA, Type: ccl.ChannelUInt8}, ccl.Image2D.Of(a.width, a.height), words)
}

// image returns an image that holds words, and a trial's sum for it.
func (a area) image(s *session, words []uint32) (*ccl.Image[uint32], func() uint32) {
	img := destroyAtEnd(s, must(a.newImage(s, words)))
	return img, func() uint32 { return checksum(must(img.ReadAll(s.q))) }
}

func (a area) computePatternChecksum() uint32 { return checksum(makePattern(a.len())) }

func (a area) writeImage() benchCase {
	return a.bench("Write an image", "write_image", expectStamped(a.len()), func(s *session) trial {
		src := makePattern(a.len())
		img, sum := a.image(s, make([]uint32, a.len()))
		return trial{sum: sum, step: func(op int) error {
			src[len(src)-1] = uint32(op + 1)
			return img.Write(s.q, src)
		}}
	})
}

func (a area) readImage() benchCase {
	return a.bench("Read an image", "read_image", expectConstant(a.computePatternChecksum), func(s *session) trial {
		dst := slices.Repeat([]uint32{1}, a.len())
		img, _ := a.image(s, makePattern(a.len()))
		return trial{sum: func() uint32 { return checksum(dst) }, step: func(int) error {
			dst[len(dst)-1] = 0
			return img.Read(s.q, dst)
		}}
	})
}

// The last pixel is read, since a driver may defer the upload until then.
func (a area) imageFrom() benchCase {
	return a.bench("NewImageFrom", "image_from", expectOperationCount, func(s *session) trial {
		src, last, corner := makePattern(a.len()), make([]uint32, 1), ccl.Rect(1, 1).At(a.width-1, a.height-1)
		return newCountingTrial(func(op int) (bool, error) {
			src[len(src)-1] = uint32(op + 1)
			img, err := a.newImage(s, src)
			if err != nil {
				return false, err
			}
			defer img.Destroy()
			err = img.Crop(corner).Read(s.q, last)
			return last[0] == uint32(op+1), err
		})
	})
}

func (a area) fillImage() benchCase {
	expected := func(ops int) uint32 { return checksum(slices.Repeat([]uint32{uint32(ops)}, a.len())) }
	return a.bench("Fill an image", "fill_image", expected, func(s *session) trial {
		img, sum := a.image(s, make([]uint32, a.len()))
		return trial{sum: sum, step: func(op int) error { return img.Fill(s.q, uint32(op+1)) }}
	})
}

func (a area) copyImage() benchCase {
	return a.bench("Copy an image", "copy_image", expectConstant(a.computePatternChecksum), func(s *session) trial {
		src, _ := a.image(s, makePattern(a.len()))
		dst, sum := a.image(s, make([]uint32, a.len()))
		return trial{sum: sum, step: func(int) error { return src.CopyTo(s.q, dst) }}
	})
}

func (a area) mapImage() benchCase {
	return a.bench("Map, change and Unmap an image", "map_image", expectStamped(a.len()), func(s *session) trial {
		img, sum := a.image(s, makePattern(a.len()))
		return trial{sum: sum, step: func(op int) error {
			m, err := img.Map(s.q, ccl.MapReadWrite)
			if err != nil {
				return err
			}
			m.Data()[len(m.Data())-1] = uint32(op + 1)
			return m.Unmap()
		}}
	})
}

func (a area) sampleImage() benchCase {
	return a.bench("Launch with two images and a sampler", "sample_image", expectConstant(a.computePatternChecksum), func(s *session) trial {
		src, _ := a.image(s, makePattern(a.len()))
		dst, sum := a.image(s, make([]uint32, a.len()))
		k, sampler := must(s.program("images").Kernel("resample")), destroyAtEnd(s, must(ccl.NewSampler(s.ctx, ccl.Sampling{})))
		return trial{sum: sum, step: func(int) error { return k.Launch(s.q, ccl.Range(a.width, a.height), src, sampler, dst) }}
	})
}
