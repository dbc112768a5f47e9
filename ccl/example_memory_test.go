package ccl_test

import (
	"fmt"
	"image"
	"image/color"
	"log"

	"github.com/goccl/goccl/ccl"
)

// openQueue returns a queue on the best device. The queue holds its context.
func openQueue() (*ccl.Context, *ccl.Queue) {
	ctx, err := ccl.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	defer ctx.Destroy()
	q, err := ccl.NewQueue(ctx)
	if err != nil {
		log.Fatal(err)
	}
	return ctx, q
}

func ExampleBuffer_Map() {
	ctx, q := openQueue()
	defer q.Destroy()
	x, err := ccl.NewBufferFrom(ctx, []int32{1, 2, 3, 4})
	if err != nil {
		log.Fatal(err)
	}
	defer x.Destroy()

	m, err := x.Slice(1, 3).Map(q, ccl.MapReadWrite)
	if err != nil {
		log.Fatal(err)
	}
	for i := range m.Data() {
		m.Data()[i] *= 10
	}
	if err := m.Unmap(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.ReadAll(q))
	// Output: [1 20 30 4] <nil>
}

func ExampleBuffer_ReadRect() {
	ctx, q := openQueue()
	defer q.Destroy()
	matrix, err := ccl.NewBufferFrom(ctx, []int32{
		11, 12, 13, 14,
		21, 22, 23, 24,
		31, 32, 33, 34,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer matrix.Destroy()

	tile, corner := ccl.Rect(3, 2), make([]int32, 6)
	if err := matrix.ReadRect(q, tile.At(1, 1).In(4), corner, tile); err != nil {
		log.Fatal(err)
	}
	fmt.Println(corner)
	// Output: [22 23 24 32 33 34]
}

func ExampleNewBufferUsing() {
	ctx, q := openQueue()
	defer q.Destroy()
	storage, err := ccl.AlignedSlice[float32](3)
	if err != nil {
		log.Fatal(err)
	}
	x, err := ccl.NewBufferUsing(ctx, storage)
	if err != nil {
		log.Fatal(err)
	}
	defer x.Destroy()
	if err := x.Fill(q, 2.5); err != nil {
		log.Fatal(err)
	}

	// The device may work on a copy, which Map synchronizes with storage.
	m, err := x.Map(q, ccl.MapRead)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Data(), &m.Data()[0] == &storage[0])
	if err := m.Unmap(); err != nil {
		log.Fatal(err)
	}
	// Output: [2.5 2.5 2.5] true
}

func ExampleNewBufferAs() {
	ctx, q := openQueue()
	defer q.Destroy()
	floats, err := ccl.NewBufferFrom(ctx, []float32{1, 2, 3, 4})
	if err != nil {
		log.Fatal(err)
	}
	defer floats.Destroy()

	pairs, err := ccl.NewBufferAs[ccl.Float2](floats)
	if err != nil {
		log.Fatal(err)
	}
	defer pairs.Destroy()
	fmt.Println(pairs.ReadAll(q))
	// Output: [[1 2] [3 4]] <nil>
}

func ExampleNewImageFromPicture() {
	ctx, q := openQueue()
	defer q.Destroy()
	prg, err := ccl.NewProgram(ctx, `
		kernel void enlarge(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
			int2 at = (int2)(get_global_id(0), get_global_id(1));
			float2 middle = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(out));
			write_imagef(out, at, read_imagef(in, sampler, middle));
		}`)
	if err != nil {
		log.Fatal(err)
	}
	defer prg.Destroy()
	if err := prg.Build(); err != nil {
		log.Fatal(err)
	}

	small := image.NewGray(image.Rect(0, 0, 2, 1)) // or whatever image.Decode returned
	small.SetGray(1, 0, color.Gray{200})
	in, err := ccl.NewImageFromPicture[color.RGBA](ctx, small, ccl.ReadOnly)
	if err != nil {
		log.Fatal(err)
	}
	defer in.Destroy()
	out, err := ccl.NewImage[color.RGBA](ctx, in.Format(), ccl.Image2D.Of(4, 2), ccl.WriteOnly)
	if err != nil {
		log.Fatal(err)
	}
	defer out.Destroy()
	sampler, err := ccl.NewSampler(ctx, ccl.Sampling{Normalized: true, Linear: true})
	if err != nil {
		log.Fatal(err)
	}
	defer sampler.Destroy()

	if err := prg.Launch("enlarge", q, ccl.Range(out.Shape().Size()...), in, sampler, out); err != nil {
		log.Fatal(err)
	}
	large, err := out.ReadPicture(q)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(large.Bounds(), large.At(1, 0), large.At(2, 0))
	// Output: (0,0)-(4,2) {50 50 50 255} {150 150 150 255}
}

func ExampleImage_Crop() {
	ctx, q := openQueue()
	defer q.Destroy()
	format := ccl.ImageFormat{Order: ccl.OrderR, Type: ccl.ChannelFloat}
	layers, err := ccl.NewImageFrom(ctx, format, ccl.Image2DArray.Of(2, 2, 2), []float32{1, 2, 3, 4, 5, 6, 7, 8})
	if err != nil {
		log.Fatal(err)
	}
	defer layers.Destroy()

	second := layers.Crop(ccl.Rect(2, 2).At(0, 0, 1))
	if err := second.Crop(ccl.Rect(1, 2)).Fill(q, 0); err != nil {
		log.Fatal(err)
	}
	fmt.Println(second.ReadAll(q))
	// Output: [0 6 0 8] <nil>
}
