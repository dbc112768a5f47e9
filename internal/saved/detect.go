package saved

import "bytes"

// HasMagic reports whether data starts with the magic string of a saved program.
func HasMagic(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }
