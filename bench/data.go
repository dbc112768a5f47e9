package main

// makePattern returns the input that every implementation makes for itself: n scrambled words.
func makePattern(n int) []uint32 {
	words := make([]uint32, n)
	for i := range words {
		x := uint32(i+1) * 2654435761
		words[i] = (x ^ x>>15) * 2246822519
	}
	return words
}

// checksum weights each word by its index, so that words out of order change it.
func checksum(words []uint32) uint32 {
	var sum uint32
	for i, w := range words {
		sum += w * uint32(2*i+1)
	}
	return sum
}
