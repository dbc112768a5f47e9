// Blur applies a Gaussian blur to a PNG or JPEG, through images and a sampler.
//
// Usage:
//
//	blur [-sigma pixels] input output.png
//
// The output is rotated by the input's EXIF orientation, and converted to
// sRGB by its ICC profile. Without a profile the colors are assumed to be sRGB: a
// PNG's cICP, gAMA and cHRM chunks are ignored. The output keeps the input's
// transparency, and has 16 bits per channel if the input has.
//
// A file with corrupt EXIF data or a corrupt profile is rejected, and so is a JPEG
// with fill bytes before a marker. Save it again from an image editor.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/memcheck"
)

//go:generate go tool ccl gen blur.cl

func main() {
	log.SetFlags(0)
	log.SetPrefix("blur: ")
	sigma := flag.Float64("sigma", 3, "the standard deviation of the blur, in `pixels`")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: blur [-sigma pixels] input output.png")
	}
	if err := errors.Join(run(flag.Arg(0), flag.Arg(1), *sigma), memcheck.Check()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("Every wrapper was freed.")
}

func run(input, output string, sigma float64) error {
	if !(sigma >= 0 && sigma <= 200) {
		return fmt.Errorf("-sigma %g is outside 0 to 200", sigma)
	}
	if !strings.EqualFold(filepath.Ext(output), ".png") {
		return fmt.Errorf("output %q must end in .png", output)
	}
	if _, err := os.Stat(filepath.Dir(output)); err != nil {
		return fmt.Errorf("write %s: %w", output, err)
	}
	img, is16Bit, err := loadImage(input)
	if err != nil {
		return err
	}

	scope := ccl.NewScope()
	defer scope.Destroy()
	ctx := scope.Add(ccl.NewContext())
	q := scope.Add(ccl.NewQueue(ctx))
	if err := scope.Err(); err != nil {
		return err
	}
	if is16Bit {
		img, err = blurImage[color.NRGBA64](q, img, sigma, ccl.ChannelUNorm16)
	} else {
		img, err = blurImage[color.NRGBA](q, img, sigma, ccl.ChannelUNorm8)
	}
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, img); err != nil {
		return err
	}
	return os.WriteFile(output, file.Bytes(), 0o666)
}

// blurImage blurs img horizontally, then vertically. The result has pixel type P, which must
// match channel.
func blurImage[P any](q *ccl.Queue, img image.Image, sigma float64, channel ccl.ChannelType) (image.Image, error) {
	ctx := q.Context()
	scope := ccl.NewScope()
	defer scope.Destroy()
	k := scope.Add(NewKernels(ctx))
	src := scope.Add(ccl.NewImageFromPicture[color.RGBA64](ctx, img, ccl.ReadOnly))
	intermediate := scope.Add(ccl.NewImage[ccl.Float4](ctx, ccl.ImageFormat{Order: ccl.OrderRGBA, Type: ccl.ChannelFloat}, src.Shape()))
	dst := scope.Add(ccl.NewImage[P](ctx, ccl.ImageFormat{Order: ccl.OrderRGBA, Type: channel}, src.Shape(), ccl.WriteOnly))
	sampler := scope.Add(ccl.NewSampler(ctx, ccl.Sampling{Edge: ccl.EdgeClamp}))
	if err := scope.Err(); err != nil {
		return nil, err
	}
	for _, pass := range []BlurArgs{
		{Dst: intermediate, Src: src, Sampler: sampler, Sigma: float32(sigma), Direction: ccl.Int2{1, 0}},
		{Dst: dst, Src: intermediate, Sampler: sampler, Sigma: float32(sigma), Direction: ccl.Int2{0, 1}, IsLastPass: 1},
	} {
		if err := k.LaunchBlur(q, ccl.Range(src.Shape().Size()...), pass); err != nil {
			return nil, err
		}
	}
	return dst.ReadPicture(q)
}
