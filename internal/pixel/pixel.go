// Package pixel describes the pixel layouts of OpenCL's image formats. It makes no OpenCL call.
package pixel

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"

	"github.com/goccl/goccl/internal/cl"
)

// A channelOrder lists its channels in memory order; x is padding.
type channelOrder struct {
	name, channels string
	sRGB           bool
}

var channelOrders = map[uint32]channelOrder{
	cl.R: {"R", "r", false}, cl.A: {"A", "a", false}, cl.RG: {"RG", "rg", false}, cl.RA: {"RA", "ra", false},
	cl.RGB: {"RGB", "rgb", false}, cl.RGBA: {"RGBA", "rgba", false}, cl.BGRA: {"BGRA", "bgra", false},
	cl.ARGB: {"ARGB", "argb", false}, cl.ABGR: {"ABGR", "abgr", false},
	cl.Intensity: {"Intensity", "r", false}, cl.Luminance: {"Luminance", "r", false}, cl.Depth: {"Depth", "r", false},
	cl.Rx: {"Rx", "rx", false}, cl.Rgx: {"RGx", "rgx", false}, cl.Rgbx: {"RGBx", "rgbx", false},
	cl.Srgb: {"sRGB", "rgb", true}, cl.Srgbx: {"sRGBx", "rgbx", true},
	cl.Srgba: {"sRGBA", "rgba", true}, cl.Sbgra: {"sBGRA", "bgra", true},
}

// numericClass is the interpretation of a channel's bits.
type numericClass uint8

const (
	unsignedNormalized numericClass = iota
	signedNormalized
	floating
	signed
	unsigned
)

type channelType struct {
	name  string
	size  int // bytes per channel or, for a packed type, per pixel
	class numericClass
	// packedBits lists the bit widths of red, green, blue and alpha, most significant first.
	packedBits []int
}

var channelTypes = map[uint32]channelType{
	cl.UnormInt8: {"UNorm8", 1, unsignedNormalized, nil}, cl.UnormInt16: {"UNorm16", 2, unsignedNormalized, nil},
	cl.SnormInt8: {"SNorm8", 1, signedNormalized, nil}, cl.SnormInt16: {"SNorm16", 2, signedNormalized, nil},
	cl.SignedInt8: {"Int8", 1, signed, nil}, cl.SignedInt16: {"Int16", 2, signed, nil}, cl.SignedInt32: {"Int32", 4, signed, nil},
	cl.UnsignedInt8: {"UInt8", 1, unsigned, nil}, cl.UnsignedInt16: {"UInt16", 2, unsigned, nil},
	cl.UnsignedInt32: {"UInt32", 4, unsigned, nil},
	cl.HalfFloat:     {"Half", 2, floating, nil}, cl.Float: {"Float", 4, floating, nil},
	cl.UnormShort565:   {"UNorm565", 2, unsignedNormalized, []int{5, 6, 5}},
	cl.UnormShort555:   {"UNorm555", 2, unsignedNormalized, []int{5, 5, 5}},
	cl.UnormInt101010:  {"UNorm101010", 4, unsignedNormalized, []int{10, 10, 10}},
	cl.UnormInt1010102: {"UNorm1010102", 4, unsignedNormalized, []int{10, 10, 10, 2}},
}

// OrderName returns the name of a channel order, or "" for an unknown one.
func OrderName(order uint32) string { return channelOrders[order].name }

// TypeName returns the name of a channel type, or "" for an unknown one.
func TypeName(channelType uint32) string { return channelTypes[channelType].name }

// Size returns the bytes per pixel of f, or 0 for an unknown format.
func Size(f cl.Format) int {
	channels, t := len(channelOrders[f.Order].channels), channelTypes[f.Type]
	if t.packedBits != nil {
		channels = min(channels, 1)
	}
	return channels * t.size
}

// ToFillColor returns the fill_color with which clEnqueueFillImage stores pixel in format f: the bits of
// four floats or integers.
func ToFillColor(f cl.Format, pixel []byte) (color [4]uint32) {
	o, t := channelOrders[f.Order], channelTypes[f.Type]
	if t.packedBits != nil {
		bits := t.loadBits(pixel)
		for i := len(t.packedBits) - 1; i >= 0; i-- {
			maxValue := uint32(1)<<t.packedBits[i] - 1
			color[i] = toFloat32Bits(float64(bits&maxValue) / float64(maxValue))
			bits >>= t.packedBits[i]
		}
		return color
	}
	for i, channel := range o.channels {
		if index, isStored := componentIndexes[channel]; isStored {
			color[index] = t.decodeChannel(t.loadBits(pixel[i*t.size:]), o.sRGB && channel != 'a')
		}
	}
	return color
}

var componentIndexes = map[rune]int{'r': 0, 'g': 1, 'b': 2, 'a': 3}

func (t channelType) loadBits(b []byte) uint32 {
	switch t.size {
	case 1:
		return uint32(b[0])
	case 2:
		return uint32(binary.NativeEndian.Uint16(b))
	default:
		return binary.NativeEndian.Uint32(b)
	}
}

func (t channelType) decodeChannel(bits uint32, sRGB bool) uint32 {
	unusedBits := 32 - 8*t.size
	signExtended, maxValue := int32(bits<<unusedBits)>>unusedBits, uint32(math.MaxUint32)>>unusedBits
	switch {
	case sRGB:
		return toFloat32Bits(decodeSRGB(float64(bits) / float64(maxValue)))
	case t.class == unsignedNormalized:
		return toFloat32Bits(float64(bits) / float64(maxValue))
	case t.class == signedNormalized:
		return toFloat32Bits(float64(signExtended) / float64(maxValue/2))
	case t.class == signed:
		return uint32(signExtended)
	case t.class == floating && t.size == 2:
		return math.Float32bits(float16.Frombits(uint16(bits)).Float32())
	default:
		return bits
	}
}

func toFloat32Bits(f float64) uint32 { return math.Float32bits(float32(f)) }

// decodeSRGB converts c to a linear value, since a fill applies the sRGB transfer function.
func decodeSRGB(c float64) float64 {
	if c <= 0.04045 {
		return c / 12.92
	}
	return math.Pow((c+0.055)/1.055, 2.4)
}
