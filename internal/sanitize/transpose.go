package sanitize

// blockWords is the size of the blocks in which a kernel writes its bitmaps transposed.
const blockWords = 32

// transposeBits moves bit j of word i to bit i of word j, by swapping ever smaller quadrants.
func transposeBits(block *[blockWords]uint32) {
	for size, mask := 16, uint32(0xFFFF); size > 0; size, mask = size/2, mask^mask<<(size/2) {
		for i := 0; i < blockWords; i = (i + size + 1) &^ size {
			difference := (block[i]>>size ^ block[i+size]) & mask
			block[i] ^= difference << size
			block[i+size] ^= difference
		}
	}
}
