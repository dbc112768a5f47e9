package info

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/memview"
)

type integer interface {
	~uint8 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~uintptr
}

// decodeNumber accepts any width, since drivers disagree on that of some parameters. All
// supported hosts are little-endian.
func decodeNumber[T integer](raw []byte) T {
	var wide [8]byte
	copy(wide[:], raw)
	return T(binary.LittleEndian.Uint64(wide[:]))
}

func decodeList[T integer](raw []byte) []T {
	return decodeEach(raw, memview.SizeOf[T](), decodeNumber[T])
}

func decodeEach[T any](raw []byte, size int, decode func([]byte) T) []T {
	items := make([]T, 0, len(raw)/size)
	for item := range slices.Chunk(raw[:cap(items)*size], size) {
		items = append(items, decode(item))
	}
	return items
}

// decodePartitions removes the terminating zeros; drivers return one zero for an empty list.
func decodePartitions(raw []byte) []Partition {
	items := decodeList[Partition](raw)
	for len(items) > 0 && items[len(items)-1] == 0 {
		items = items[:len(items)-1]
	}
	return items
}

func decodeBool(raw []byte) bool { return decodeNumber[uint32](raw) != 0 }

func decodeBools(raw []byte) []bool { return decodeEach(raw, 4, decodeBool) }

func decodeFloat(raw []byte) float32 { return math.Float32frombits(decodeNumber[uint32](raw)) }

func decodeString(raw []byte) string {
	raw, _, _ = bytes.Cut(raw, []byte{0})
	return string(raw)
}

// decodeField returns the field at index of a struct of 32-bit fields.
func decodeField(raw []byte, index int) uint32 {
	return decodeNumber[uint32](raw[min(4*index, len(raw)):])
}

// An Address is a pointer, or an OpenCL handle as the Handle method of its wrapper returns it.
type Address uintptr

// String returns the address in hexadecimal.
func (a Address) String() string { return fmt.Sprintf("%#x", uintptr(a)) }

// A Version is a cl_version. Versions compare as integers.
type Version uint32

// Parts returns the major, minor and patch numbers of v.
func (v Version) Parts() (major, minor, patch int) {
	return int(v >> 22), int(v >> 12 & 0x3ff), int(v & 0xfff)
}

// String returns the version as in "3.0.0".
func (v Version) String() string {
	major, minor, patch := v.Parts()
	return fmt.Sprintf("%d.%d.%d", major, minor, patch)
}

// MarshalText returns the result of String. The error is always nil.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// A NamedVersion is a cl_name_version: an extension, a language, a feature or a built-in kernel.
type NamedVersion struct {
	Name    string  `json:"name"`
	Version Version `json:"version"`
}

// String returns the name and the version.
func (n NamedVersion) String() string { return n.Name + " " + n.Version.String() }

func decodeNamedVersions(raw []byte) []NamedVersion {
	const size = 4 + 64 // cl_name_version
	return decodeEach(raw, size, func(item []byte) NamedVersion {
		return NamedVersion{decodeString(item[4:]), decodeNumber[Version](item)}
	})
}

// decodeIdentifier formats a UUID in the 8-4-4-4-12 form, or a LUID as hexadecimal digits.
func decodeIdentifier(raw []byte) string {
	digits := hex.EncodeToString(raw)
	if len(raw) != 16 {
		return digits
	}
	return strings.Join([]string{digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]}, "-")
}

// decodePCIAddress formats domain, bus, device and function as lspci does.
func decodePCIAddress(raw []byte) string {
	return fmt.Sprintf("%04x:%02x:%02x.%x", decodeField(raw, 0), decodeField(raw, 1), decodeField(raw, 2), decodeField(raw, 3))
}

// A PixelFormat is a cl_image_format.
type PixelFormat struct {
	Order ChannelOrder `json:"order"`
	Type  ChannelType  `json:"type"`
}

// String returns the channel order and the channel type.
func (f PixelFormat) String() string { return f.Order.String() + " " + f.Type.String() }

func decodePixelFormat(raw []byte) PixelFormat {
	return PixelFormat{ChannelOrder(decodeField(raw, 0)), ChannelType(decodeField(raw, 1))}
}
