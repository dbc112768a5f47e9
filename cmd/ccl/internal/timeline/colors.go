package timeline

import (
	"hash/crc32"
	"image/color"
	"slices"
)

// The palette is ordered so that common names such as WRITE_BUFFER and READ_BUFFER hash to
// contrasting colors. The last color, gray, is shared by the names without one.
var palette = [...]uint32{
	0xd6403f, 0x9cc3ec, 0x8b5a3c, 0xa9d86e, 0x7d1d4e, 0xf9c49a, 0x0d6b5f, 0x8c62bd, 0xe3c428, 0xf08c2e,
	0x3fa35b, 0x2f6fb3, 0xe87fbe, 0x16324f, 0xcbb6ea, 0x7b7f1a, 0x2bb5c4, 0xff2fa0, 0x8fe6cf, 0x8f8f8f,
}

const grayIndex = len(palette) - 1

func getColor(index int) color.Color {
	rgb := palette[index]
	return color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff}
}

// assignColors returns a distinct palette index for each of at most len(palette) names.
// names[grayIndex] is gray. Any other index is a hash of the name, so that it is the same in
// every chart. In a collision the first name in byte order keeps that index, and the others
// take the next one that no name hashes to.
func assignColors(names []string) []int {
	hashName := func(name string) int { return int(crc32.ChecksumIEEE([]byte(name)) % uint32(grayIndex)) }
	indexes := slices.Repeat([]int{grayIndex}, len(names))
	names = names[:min(len(names), grayIndex)]
	var isUsed [grayIndex]bool
	var colliding []string
	for _, name := range slices.Sorted(slices.Values(names)) {
		if index := hashName(name); isUsed[index] {
			colliding = append(colliding, name)
		} else {
			indexes[slices.Index(names, name)], isUsed[index] = index, true
		}
	}
	for _, name := range colliding {
		index := hashName(name)
		for isUsed[index] {
			index = (index + 1) % grayIndex
		}
		indexes[slices.Index(names, name)], isUsed[index] = index, true
	}
	return indexes
}
