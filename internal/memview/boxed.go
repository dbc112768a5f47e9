package memview

import "unsafe"

// Boxed returns a read-only view of the value in v. Its type must be size bytes long and contain
// no Go pointers; the second word of the interface is then the value's address. Package reflect
// can only copy the value.
func Boxed(v any, size int) []byte {
	return unsafe.Slice((*[2]*byte)(unsafe.Pointer(&v))[1], size)
}

// InterfaceWords returns the addresses of v's type and of its value, for comparison
// only. For a pointer, the second is the pointer itself.
func InterfaceWords(v any) (typeAddress, valueAddress uintptr) {
	words := (*[2]uintptr)(unsafe.Pointer(&v))
	return words[0], words[1]
}

// NoEscape returns v, hidden from escape analysis, so that a caller's variadic
// arguments can stay on its stack. Neither the result nor any pointer read through
// it may be stored on the heap or returned, unless that pointer's target is known
// to be on the heap.
func NoEscape(v any) (hidden any) {
	words := (*[2]uintptr)(unsafe.Pointer(&hidden))
	words[0], words[1] = InterfaceWords(v) // word by word: one wide load would stall on the stores of v
	return hidden
}

// UnboxPointer returns the pointer that v holds, as a pointer to the T at the start of its
// target. It is hidden from escape analysis, with the rules of [NoEscape].
func UnboxPointer[T any](v any) *T {
	_, address := InterfaceWords(v)
	return *(**T)(unsafe.Pointer(&address))
}
