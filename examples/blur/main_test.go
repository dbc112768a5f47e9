package main

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/goccl/goccl/internal/cltest"
)

func TestMain(m *testing.M) { cltest.Main(m, main) }

func getChannels(c color.Color) []float64 {
	r, g, b, a := c.RGBA()
	return []float64{float64(r), float64(g), float64(b), float64(a)}
}

// blurOnHost returns one premultiplied pixel of a two-dimensional convolution.
func blurOnHost(src image.Image, x, y int, sigma float64) []float64 {
	sum, weightSum, radius, size := make([]float64, 4), 0.0, int(3*sigma), src.Bounds().Size()
	for dy := -radius; dy <= radius; dy++ {
		for dx := -radius; dx <= radius; dx++ {
			weight := math.Exp(-float64(dx*dx+dy*dy) / (2 * sigma * sigma))
			weightSum += weight
			for k, v := range getChannels(src.At(min(max(x+dx, 0), size.X-1), min(max(y+dy, 0), size.Y-1))) {
				sum[k] += weight * v
			}
		}
	}
	return cltest.Make(4, func(k int) float64 { return sum[k] / weightSum })
}

func encodePNG(t *testing.T, img image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, img))
	return file.Bytes()
}

func writeTempFile(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my picture.png")
	require.NoError(t, os.WriteFile(path, data, 0o644))
	return path
}

func TestBlurMatchesTheHost(t *testing.T) {
	bounds, random := image.Rect(0, 0, 13, 7), rand.New(rand.NewPCG(1, 2))
	randomChannel := func() uint16 { return uint16(random.Uint32()) }
	for name, c := range map[string]struct {
		src       draw.Image
		tolerance float64 // of 65535
	}{
		"alpha":        {image.NewNRGBA(bounds), 300},
		"gray":         {image.NewGray(bounds), 160},
		"16-bit alpha": {image.NewNRGBA64(bounds), 3},
		"16-bit gray":  {image.NewGray16(bounds), 3},
	} {
		t.Run(name, func(t *testing.T) {
			for i := range bounds.Dx() * bounds.Dy() {
				c.src.Set(i%bounds.Dx(), i/bounds.Dx(), color.NRGBA64{randomChannel(), randomChannel(), randomChannel(), randomChannel()})
			}
			path := writeTempFile(t, encodePNG(t, c.src))
			stdout, stderr, status := cltest.Run(t, cltest.Command(t, "-sigma=1.5", path, path))
			require.Zero(t, status, stderr)
			assert.Contains(t, stdout, "Every wrapper was freed.")

			file, err := os.ReadFile(path)
			require.NoError(t, err)
			actual, err := png.Decode(bytes.NewReader(file))
			require.NoError(t, err)
			require.Equal(t, bounds, actual.Bounds())
			for y := range bounds.Dy() {
				for x := range bounds.Dx() {
					require.InDeltaSlice(t, blurOnHost(c.src, x, y, 1.5), getChannels(actual.At(x, y)), c.tolerance, "at %d, %d", x, y)
				}
			}
		})
	}
}

// Each file shows, in a viewer, a red square to the left of a blue one.
func TestFilesLoadAsAViewerShowsThem(t *testing.T) {
	for _, name := range []string{"cmyk.jpg", "progressive.jpg", "rotated.jpg", "rotated.png", "palette.png"} {
		img, is16Bit, err := loadImage(filepath.Join("testdata", name))
		require.NoError(t, err)
		assert.False(t, is16Bit, name)
		require.Equal(t, image.Rect(0, 0, 32, 16), img.Bounds(), name)
		assert.InDeltaSlice(t, getChannels(color.RGBA{200, 40, 20, 255}), getChannels(img.At(4, 4)), 800, name)
		assert.InDeltaSlice(t, getChannels(color.RGBA{20, 60, 220, 255}), getChannels(img.At(28, 12)), 800, name)
	}
}

func TestUnreadableMetadataIsNamed(t *testing.T) {
	jpegData, err := os.ReadFile("testdata/progressive.jpg")
	require.NoError(t, err)
	for cause, segment := range map[string]string{
		"exif: data is too short": "\xff\xe1\x00\x0aExif\x00\x00MM",
		"ICC":                     "\xff\xe2\x00\x10ICC_PROFILE\x00\x01\x02",
		"marker type ff":          "\xff\xff",
	} {
		_, _, err := loadImage(writeTempFile(t, slices.Insert(bytes.Clone(jpegData), 2, []byte(segment)...)))
		require.Error(t, err, cause)
		assert.Regexp(t, "metadata .*: .*"+cause, err.Error())
	}
}

func TestInvalidInputPrintsOneLine(t *testing.T) {
	img := image.NewGray(image.Rect(0, 0, 64, 64))
	validPNG := encodePNG(t, img)
	validPath := writeTempFile(t, validPNG)
	var animation bytes.Buffer
	require.NoError(t, gif.Encode(&animation, img, nil))
	// The header chunk has its name at 12, the width and height at 16, and its checksum at 29.
	oversizedPNG := bytes.Clone(validPNG)
	binary.BigEndian.PutUint64(oversizedPNG[16:], 100_000<<32|100_000)
	binary.BigEndian.PutUint32(oversizedPNG[29:], crc32.ChecksumIEEE(oversizedPNG[12:29]))

	for expected, args := range map[string][]string{
		"usage":                 {validPath},
		"-sigma -1":             {"-sigma=-1", validPath, "out.png"},
		"-sigma NaN":            {"-sigma=NaN", validPath, "out.png"},
		"must end in .png":      {validPath, "out.jpg"},
		"write missing/out.png": {validPath, "missing/out.png"},
		"open missing.png":      {"missing.png", "out.png"},
		"format is unknown":     {writeTempFile(t, nil), "out.png"},
		"format is gif":         {writeTempFile(t, animation.Bytes()), "out.png"},
		"not enough pixel data": {writeTempFile(t, validPNG[:50]), "out.png"},
		"100000x100000 exceeds": {writeTempFile(t, oversizedPNG), "out.png"},
	} {
		cltest.AssertRejects(t, "out.png", expected, args...)
	}
}
