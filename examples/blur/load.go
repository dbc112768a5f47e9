package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"os"

	"github.com/kovidgoyal/imaging"
)

const maxPixels = 1 << 27

// loadImage decodes the file at path and applies its EXIF orientation and ICC profile, which
// the standard decoders ignore. is16Bit reports whether it has 16 bits per channel.
func loadImage(path string) (img image.Image, is16Bit bool, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, false, err
	}
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case errors.Is(err, image.ErrFormat):
		err = errors.New("format is unknown, expected PNG or JPEG")
	case err != nil:
	case format != "png" && format != "jpeg":
		err = fmt.Errorf("format is %s, expected PNG or JPEG", format)
	case int64(header.Width)*int64(header.Height) > maxPixels:
		err = fmt.Errorf("size %dx%d exceeds %d pixels", header.Width, header.Height, maxPixels)
	default:
		img, err = imaging.Decode(bytes.NewReader(data), imaging.Backends(imaging.GO_IMAGE))
		if err != nil {
			err = fmt.Errorf("pixels or metadata (EXIF, ICC profile, markers) are corrupt or unsupported: %w", err)
		}
	}
	if err != nil {
		return nil, false, fmt.Errorf("read %s: %w", path, err)
	}
	switch header.ColorModel {
	case color.Gray16Model, color.RGBA64Model, color.NRGBA64Model:
		is16Bit = true
	}
	return img, is16Bit, nil
}
